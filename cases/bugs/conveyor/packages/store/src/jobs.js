import { conflict, notFound } from '#common/errors.js';
import { JOB_APPROVED, JOB_FINISHED, JOB_REQUEUED, JOB_STARTED, JOB_SUBMITTED } from '#common/events.js';

/** A job is held, queued, running, and at last passed or failed. Every change of state is an event. */
export class JobStore {
  #jobs = new Map();
  #events;
  #now;

  constructor(events, now) {
    this.#events = events;
    this.#now = now;
  }

  submit(request, { held }) {
    const job = { ...request, id: this.#jobs.size + 1, state: held ? 'held' : 'queued', attempts: [] };
    this.#jobs.set(job.id, job);
    this.#events.emit(JOB_SUBMITTED, job);
    return job;
  }

  get(id) {
    const job = this.#jobs.get(id);
    if (!job) throw notFound(`job ${id}`);
    return job;
  }

  inState(state) {
    return [...this.#jobs.values()].filter((job) => job.state === state);
  }

  approve(id) {
    const job = this.get(id);
    if (job.state !== 'held') throw conflict(`job ${id} is not waiting for approval`);
    job.state = 'queued';
    this.#events.emit(JOB_APPROVED, job);
    return job;
  }

  start(job, worker) {
    job.state = 'running';
    job.attempts.push({ number: job.attempts.length + 1, worker: worker.name, startedAt: this.#now() });
    this.#events.emit(JOB_STARTED, job);
  }

  /** Records what a worker reports. `startedAt` is then by the worker's own clock. */
  report(id, { exitCode, startedAt, error }) {
    const job = this.get(id);
    if (job.state !== 'running') throw conflict(`job ${id} is not running`);
    const attempt = job.attempts.at(-1);
    Object.assign(attempt, { exitCode, error, startedAt: startedAt ?? attempt.startedAt });
    const failures = job.attempts.filter((each) => !each.lost).length;
    if (exitCode !== 0 && failures <= job.retries) {
      job.state = 'queued';
      this.#events.emit(JOB_REQUEUED, job);
    } else {
      job.state = exitCode === 0 ? 'passed' : 'failed';
      this.#events.emit(JOB_FINISHED, job);
    }
    return job;
  }

  /** An attempt that was lost with its worker does not use up a retry. */
  abandon(job) {
    job.attempts.at(-1).lost = true;
    job.state = 'queued';
  }
}
