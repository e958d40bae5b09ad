import { JOB_FINISHED, JOB_REQUEUED, JOB_SUBMITTED, WORKER_JOINED, WORKER_LOST } from '#common/events.js';
import { pickWorker } from './capacity.js';
import { Groups } from './groups.js';

/** Starts queued jobs. It does not poll: it looks at the queue when an event may have made room or work. */
export class Scheduler {
  #groups = new Groups();
  #jobs;
  #workers;

  constructor(jobs, workers) {
    this.#jobs = jobs;
    this.#workers = workers;
  }

  listen(events) {
    for (const name of [JOB_FINISHED, JOB_REQUEUED]) events.on(name, (job) => this.#groups.release(job));
    events.on(WORKER_LOST, (worker) => this.recover(worker));
    for (const name of [JOB_SUBMITTED, JOB_REQUEUED, JOB_FINISHED, WORKER_JOINED, WORKER_LOST]) {
      events.on(name, () => this.dispatch());
    }
  }

  dispatch() {
    const queue = this.#jobs.inState('queued').sort((a, b) => b.priority - a.priority || a.id - b.id);
    for (const job of queue) {
      const worker = pickWorker(job, this.#workers.list(), this.#jobs.inState('running'));
      if (!worker || !this.#groups.isFree(job)) continue;
      this.#groups.take(job);
      this.#jobs.start(job, worker);
    }
  }

  recover(worker) {
    for (const job of this.#jobs.inState('running')) {
      if (job.attempts.at(-1).worker === worker.name) this.#jobs.abandon(job);
    }
  }
}
