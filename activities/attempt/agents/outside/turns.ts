import pLimit, { type LimitFunction } from 'p-limit';
import { Refusal } from '../../../../adapters/gateway/server.js';
import type { Meter } from '../../meter.js';
import type { Watch } from './watch.js';

/** How long a program that has spent its budget gets to print its answer before it is killed. */
const graceMs = 3000;
const maxWaiting = 64;

/** Limits an agent's model calls or tool calls: so many at a time, and none once a budget is spent. */
export class Turns {
  readonly #limit: LimitFunction;
  readonly #queues = new Map<string, LimitFunction>();
  readonly #inFlight = new Set<Promise<unknown>>();

  constructor(
    private readonly kind: 'model' | 'tool',
    oneAtATime: boolean,
    private readonly meter: Meter,
    private readonly watch: Watch,
  ) {
    this.#limit = pLimit(oneAtATime ? 1 : maxWaiting);
  }

  /** Calls in flight count against the budget, and have their replies before the agent is stopped. */
  async take<T>(work: () => Promise<T>): Promise<T> {
    if (this.#limit.pendingCount >= maxWaiting) throw new Refusal(429, 'Too many calls at once');
    return this.#limit(async () => {
      const forbidden = () => this.meter.forbids(this.kind, this.#inFlight.size);
      while (this.#inFlight.size > 0 && forbidden()) await Promise.race(this.#inFlight);
      const stop = this.watch.open ? forbidden() : undefined;
      if (stop) this.watch.halt(stop, graceMs);
      // The status is not 429, because agents retry that one.
      if (!this.watch.open) throw new Refusal(402, `The agent ${this.watch.stop?.detail ?? 'has ended'}`);
      const working = work();
      const landed = working.catch(() => undefined).finally(() => this.#inFlight.delete(landed));
      this.#inFlight.add(landed);
      return working;
    });
  }

  /** As `take`, once the earlier calls of the same queue have ended. */
  async takeInQueue<T>(name: string, work: () => Promise<T>): Promise<T> {
    const queue = this.#queues.get(name) ?? pLimit(1);
    this.#queues.set(name, queue);
    if (queue.pendingCount >= maxWaiting) throw new Refusal(429, 'Too many calls at once');
    return queue(() => this.take(work));
  }

  /** Resolves when the calls now in flight are on record. */
  async landed(): Promise<void> {
    await Promise.all(this.#inFlight);
  }
}
