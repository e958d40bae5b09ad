import { notFound } from '#common/errors.js';
import { WORKER_JOINED, WORKER_LOST } from '#common/events.js';

export const HEARTBEAT_TIMEOUT_MS = 30_000;

export class WorkerPool {
  #workers = new Map();
  #events;
  #now;

  constructor(events, now) {
    this.#events = events;
    this.#now = now;
  }

  /** A worker that is being drained joins again with no slots. */
  join({ name, slots = 1, tags = [] }) {
    const worker = { name, slots, tags, seenAt: this.#now() };
    this.#workers.set(name, worker);
    this.#events.emit(WORKER_JOINED, worker);
    return worker;
  }

  heartbeat(name) {
    const worker = this.#workers.get(name);
    if (!worker) throw notFound(`worker ${name}`);
    worker.seenAt = this.#now();
  }

  list() {
    return [...this.#workers.values()];
  }

  dropSilent() {
    const silent = this.list().filter((worker) => this.#now() - worker.seenAt > HEARTBEAT_TIMEOUT_MS);
    for (const worker of silent) this.#workers.delete(worker.name);
    for (const worker of silent) this.#events.emit(WORKER_LOST, worker);
  }
}
