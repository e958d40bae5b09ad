export const JOB_SUBMITTED = 'job.submitted';
export const JOB_APPROVED = 'job.approved';
export const JOB_STARTED = 'job.started';
export const JOB_REQUEUED = 'job.requeued';
export const JOB_FINISHED = 'job.finished';
export const WORKER_JOINED = 'worker.joined';
export const WORKER_LOST = 'worker.lost';

/** Delivers events one at a time, so a listener never runs inside another. */
export class EventBus {
  #listeners = new Map();
  #pending = [];
  #delivering = false;

  on(name, listener) {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
  }

  emit(name, subject) {
    this.#pending.push({ name, subject });
    if (this.#delivering) return;
    this.#delivering = true;
    try {
      while (this.#pending.length > 0) {
        const event = this.#pending.shift();
        for (const listener of this.#listeners.get(event.name) ?? []) listener(event.subject);
      }
    } finally {
      this.#delivering = false;
    }
  }
}
