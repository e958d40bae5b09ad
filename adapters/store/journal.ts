import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import { Fault, retryDelayMs } from '../../domain/orchestration/faults.js';
import { type EventOf, type NewEvent, type TraceEvent, traceEvent } from '../../domain/trace/events.js';
import type { Redactor } from '../../domain/trace/redactor.js';
import { isSameCall } from '../../domain/trace/totals.js';
import { keys, type Mark } from './keys.js';
import {
  commitRecord,
  DamagedRecord,
  parseRecord,
  readRecords,
  storeConcurrency,
  writeRecords,
} from './records.js';
import type { Store } from './store.js';

export interface JournalClock {
  now(): number;
  /** Runs work that is not the agent's time. */
  off<T>(work: () => Promise<T>): Promise<T>;
  charge(ms: number): void;
}

const isCall = ({ type, kept }: TraceEvent): boolean =>
  !kept && (type === 'model_call' || type === 'judge_call');

/** How long the events that open a journal may wait to be stored with the next. */
const longestHoldMs = 1000;

/** The events in one object of a journal. Only the first object can have several, one to a line. */
export async function readEvents(store: Store, key: string): Promise<TraceEvent[]> {
  const text = (await store.get(key))?.toString();
  return (
    text
      ?.trimEnd()
      .split('\n')
      .map((line) => parseRecord(key, line, traceEvent)) ?? []
  );
}

/** The captured trace, then whatever the journal holds beyond it, then replies that came late. */
export async function readTrace(store: Store, ref: AttemptRef): Promise<TraceEvent[]> {
  const [captured, listed] = await Promise.all([
    readRecords(store, keys.trace(ref), traceEvent),
    store.list(keys.journal(ref)),
  ]);
  let known: TraceEvent[] = captured.filter((event) => event.type !== 'late_call');
  // A fork's journal begins with the events that it kept, in one object.
  if (listed.includes(keys.kept(ref)) && known.every(({ kept }) => kept))
    known = await readRecords(store, keys.kept(ref), traceEvent);
  const next = keys.event(ref, known.length);
  // A captured trace that was cut short may end inside the journal's first object.
  const mayEndInFirst = !listed.includes(next) && !known.some(({ type }) => type === 'finished');
  const unread = listed.filter(
    (key) => (key >= next && key !== keys.kept(ref)) || (mayEndInFirst && key === keys.event(ref, 0)),
  );
  const rest = await pMap(unread, (key) => readEvents(store, key), { concurrency: storeConcurrency });
  const trace = [
    ...known,
    ...rest.flat().filter(({ type, seq }) => type === 'late_call' || seq >= known.length),
  ];
  const gap = trace.findIndex((event, at) => event.type !== 'late_call' && event.seq !== at);
  if (gap >= 0) throw new DamagedRecord(keys.event(ref, gap), 'it is missing');
  return trace;
}

export function writeTrace(store: Store, ref: AttemptRef, trace: readonly TraceEvent[]): Promise<void> {
  return writeRecords(store, keys.trace(ref), trace);
}

/**
 * An attempt's log, one object an event. Each position is taken by a conditional write, which is also
 * the fence: once a later try has appended, a worker that was given up for dead can append no more.
 */
export class Journal {
  /** Set while an agent works. Otherwise events carry the last time recorded. */
  clock: JournalClock | undefined;
  /** Tools that are run from the journal, whose input it must therefore keep as it was written. */
  verbatim: readonly string[] = [];
  #last: TraceEvent | undefined;
  #fence: Fault | undefined;
  #writes: Promise<unknown> = Promise.resolve();
  /** Opening events that are in the log, and not yet in the store. Undefined where none may be held. */
  #held: TraceEvent[] | undefined;
  #holdTimer: NodeJS.Timeout | undefined;

  private constructor(
    private readonly store: Store,
    private readonly ref: AttemptRef,
    private readonly redactor: Redactor,
    private readonly signal: AbortSignal,
    private readonly log: TraceEvent[],
  ) {
    this.#last = log.findLast((event) => event.type !== 'late_call');
  }

  static async open(
    store: Store,
    ref: AttemptRef,
    redactor: Redactor,
    signal: AbortSignal,
  ): Promise<Journal> {
    return new Journal(store, ref, redactor, signal, await readTrace(store, ref));
  }

  get events(): readonly TraceEvent[] {
    return this.log;
  }

  /**
   * Begins a fork's journal with the events that it keeps. They are the same whichever try writes them, so the
   * write needs no fence.
   */
  async begin(kept: readonly TraceEvent[]): Promise<void> {
    await writeRecords(this.store, keys.kept(this.ref), kept);
    this.log.splice(0, this.log.length, ...kept);
    this.#last = kept.at(-1);
  }

  /**
   * Lets the events that open a new journal share one write with the first reply, which makes a short attempt far
   * cheaper. They cost nothing to make again. Where the reply is slow they go without it, for those who watch.
   */
  holdOpening(): void {
    if (this.log.length > 0) return;
    this.#held = [];
    this.#holdTimer = setTimeout(() => this.#inTurn(() => this.#store([])), longestHoldMs).unref();
  }

  /** Resolves once the event is stored or held, with the event as stored: act on that, not on the original. */
  append<E extends NewEvent>(event: E): Promise<EventOf<E['type']>> {
    const write = this.#inTurn(() => this.#write(event)) as Promise<EventOf<E['type']>>;
    return this.clock ? this.clock.off(() => write) : write;
  }

  #inTurn<T>(write: () => Promise<T>): Promise<T> {
    const written = this.#writes.then(write);
    this.#writes = written.catch(() => undefined);
    return written;
  }

  async #write(event: NewEvent): Promise<TraceEvent> {
    const startsClean = event.type === 'try_started' && !event.resumed;
    const stamped = traceEvent.parse({
      ...this.redactor.event(event, this.verbatim),
      format: 1,
      seq: (this.#last?.seq ?? -1) + 1,
      try: (this.#last?.try ?? 0) + (event.type === 'try_started' ? 1 : 0),
      at: new Date().toISOString(),
      clockMs: startsClean ? 0 : Math.round(this.clock?.now() ?? this.#last?.clockMs ?? 0),
    });
    try {
      if (isCall(stamped) && !this.log.some(isCall)) await this.#mark('paid');
      if (this.#held && (stamped.type === 'try_started' || stamped.type === 'prompt'))
        this.#held.push(stamped);
      else await this.#store([stamped]);
      if (this.#fence) await this.#keepBill(stamped);
    } catch (error) {
      if (isCall(stamped)) void this.#keepBillAfterOutage(stamped);
      throw error;
    }
    if (this.#fence) throw this.#fence;
    this.#last = stamped;
    this.log.push(stamped);
    return stamped;
  }

  /** Takes the journal's next position for these events and any that are held, or else raises the fence. */
  async #store(events: TraceEvent[]): Promise<void> {
    clearTimeout(this.#holdTimer);
    const [first, ...more] = [...(this.#held ?? []), ...events];
    if (first && !this.#fence && !(await this.#commit(keys.event(this.ref, first.seq), first, ...more)))
      this.#fence = new Fault('worker_lost', 'Another try has taken over this attempt');
    this.#held = undefined;
  }

  /** Waits out an outage in place, since giving up would mean paying for a reply again. */
  async #commit(key: string, ...records: unknown[]): Promise<boolean> {
    for (let failures = 1; ; failures++) {
      try {
        return await commitRecord(this.store, key, ...records);
      } catch (error) {
        const delay = retryDelayMs('store', failures);
        if (delay === undefined || this.signal.aborted) throw error;
        await sleep(delay, undefined, { signal: this.signal }).catch(() => undefined);
      }
    }
  }

  /** Written before the call itself, so that the ledger finds every journalled call. */
  async #mark(mark: Mark): Promise<void> {
    const { runId: _, ...id } = this.ref;
    await this.#commit(keys.mark(this.ref, mark), { format: 1, ...id });
  }

  async #keepBill(event: TraceEvent): Promise<void> {
    if (!isCall(event)) return;
    const by = event.type === 'model_call' ? 'agent' : 'judge';
    await this.#mark('late');
    await this.#commit(
      keys.lateEvent(this.ref, randomUUID()),
      traceEvent.parse({ ...event, type: 'late_call', by }),
    );
  }

  /**
   * A try stops waiting for the store when it is interrupted or its retries are used up, but its reply was paid for.
   * So the worker goes on offering the bill, on a timer that does not keep it alive.
   */
  async #keepBillAfterOutage(call: TraceEvent, failures = 1): Promise<void> {
    const delay = retryDelayMs('store', failures);
    if (delay === undefined) return;
    await sleep(delay, undefined, { ref: false });
    try {
      // With an aborted signal, this journal does no waiting of its own.
      const stored = await Journal.open(this.store, this.ref, this.redactor, AbortSignal.abort());
      // A write can fail after the store has taken it.
      if (!stored.log.some((event) => isSameCall(event, call))) await stored.#keepBill(call);
    } catch {
      await this.#keepBillAfterOutage(call, failures + 1);
    }
  }
}
