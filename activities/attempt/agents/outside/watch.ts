import type { Stop } from '../../../../domain/trace/events.js';
import type { AgentContext } from '../agent.js';

const maxNotes = 20;
/** How long a reply that is paid for may take to arrive after the program has ended. */
const lateReplyMs = 60_000;

/**
 * Supervises a running program: ends it when a budget is spent or a fault occurs, and records its bad requests
 * in the trace.
 */
export class Watch {
  /** Aborted when the program must end. */
  readonly signal: AbortSignal;
  /** Aborted when its calls in flight must be dropped. */
  readonly hangUp: AbortSignal;
  readonly #end = new AbortController();
  readonly #giveUp = new AbortController();
  readonly #noted = new Set<string>();
  #stop: Stop | undefined;
  #fault: { error: unknown } | undefined;

  constructor(private readonly context: AgentContext) {
    this.signal = AbortSignal.any([context.meter.signal, this.#end.signal]);
    this.hangUp = AbortSignal.any([context.meter.signal, this.#giveUp.signal]);
  }

  /** The budget that it has spent, if any. */
  get stop(): Stop | undefined {
    return this.#stop;
  }

  /** Whether it may still have the model and the tools. */
  get open(): boolean {
    return !this.#stop && !this.signal.aborted;
  }

  /** Ends the program after `graceMs`. Until then its calls are refused, but it can still print its answer. */
  halt(stop: Stop, graceMs = 0): void {
    this.#stop ??= stop;
    if (graceMs > 0) setTimeout(() => this.#end.abort(), graceMs).unref();
    else this.#end.abort();
  }

  fail(error: unknown): void {
    this.#fault ??= { error };
    this.#end.abort();
  }

  /** Admits no more calls, and waits a while for those that the program left in flight. */
  async windDown(landed: () => Promise<unknown>): Promise<void> {
    this.#end.abort();
    const timer = setTimeout(() => this.#giveUp.abort(), lateReplyMs);
    await this.context.meter.clock.off(landed);
    clearTimeout(timer);
    this.#giveUp.abort();
  }

  throwIfFailed(): void {
    this.context.signal.throwIfAborted();
    if (this.#fault) throw this.#fault.error;
  }

  /**
   * Adds a note to the trace. Repeats are dropped and the number is limited, so that a program cannot flood its
   * trace.
   */
  async note(text: string, caveat = false): Promise<void> {
    if (this.#noted.has(text) || (this.#noted.size >= maxNotes && !caveat)) return;
    this.#noted.add(text);
    await this.context.journal.append({ type: 'note', text: text.slice(0, 2000), ...(caveat && { caveat }) });
  }
}
