import { withRetries } from '../../adapters/models/retries.js';
import { keys } from '../../adapters/store/keys.js';
import { readEach } from '../../adapters/store/records.js';
import { Fault } from '../../domain/orchestration/faults.js';
import type { Budget, BudgetName } from '../../domain/suite/budget.js';
import { toMs } from '../../domain/suite/fields.js';
import type { Model } from '../../domain/suite/model.js';
import {
  eventsOf,
  type Stop,
  survivingEvents,
  type TraceEvent,
  traceEvent,
} from '../../domain/trace/events.js';
import type { AttemptContext } from '../context.js';
import { Clock } from './clock.js';

const shortestTimeoutMs = 5 * 60_000;

/**
 * Holds an agent to its budgets, counting from the journal. A try that goes on from the journal keeps the
 * count. One that had to start again gets the whole budget, since the crash was not the agent's doing.
 */
export class Meter {
  readonly clock: Clock;
  /** Aborted when the agent's time is up or the attempt is interrupted. Pass it to all that the agent runs. */
  readonly signal: AbortSignal;
  #lateCalls: TraceEvent[];

  constructor(
    readonly budget: Budget & { time: string },
    elapsedMs: number,
    private readonly context: AttemptContext,
  ) {
    this.clock = new Clock(elapsedMs, toMs(budget.time));
    this.signal = AbortSignal.any([this.clock.expired, context.signal]);
    this.#lateCalls = eventsOf(context.journal.events, 'late_call');
  }

  /** The stop to report once `signal` has aborted. Throws where the cause was not the agent's. */
  timeUp(): Stop | undefined {
    this.context.signal.throwIfAborted();
    return this.clock.expired.aborted ? this.#spent('time') : undefined;
  }

  /** The budget that forbids one more call, if any. `inFlight` counts calls begun but not yet journalled. */
  forbids(call: 'model' | 'tool', inFlight = 0): Stop | undefined {
    const events = survivingEvents(this.context.journal.events);
    const used: [Exclude<BudgetName, 'time'>, number][] =
      call === 'tool'
        ? [['toolCalls', eventsOf(events, 'tool_result').length + inFlight]]
        : [['modelCalls', eventsOf(events, 'model_call').length + inFlight], ...this.#billedSince(events[0])];
    const spent = used.find(([name, amount]) => amount >= (this.budget[name] ?? Number.POSITIVE_INFINITY));
    return this.timeUp() ?? (spent && this.#spent(spent[0]));
  }

  /** Looks for replies that have reached an earlier try, given up for dead, while this one ran. */
  async findLateCalls(): Promise<void> {
    const { services, ref, journal } = this.context;
    if (!(this.budget.usd ?? this.budget.tokens) || eventsOf(journal.events, 'try_started').length < 2)
      return;
    const prefix = keys.lateEvent(ref, '').replace(/\.json$/, '');
    this.#lateCalls = await this.clock.off(async () => {
      const listed = await services.store.list(keys.journal(ref));
      return readEach(
        services.store,
        listed.filter((key) => key.startsWith(prefix)),
        traceEvent,
      );
    });
  }

  /** How long a call may bring nothing before it is an outage. Until then it is slow, on the agent's time. */
  timeoutMs({ timeout }: Model): number {
    return timeout ? toMs(timeout) : Math.max(shortestTimeoutMs, toMs(this.budget.time) / 2);
  }

  /** Whether the model has answered any call of the work that will be graded. */
  get wasAnswered(): boolean {
    return eventsOf(survivingEvents(this.context.journal.events), 'model_call').length > 0;
  }

  /** For an agent that asked its model and never had a reply: there is no work of the model's to grade. */
  neverAnswered({ model }: Model): Fault {
    const waited = `${Math.round(this.clock.now() / 1000)} s`;
    return new Fault(
      'provider',
      `${model} answered no call in ${waited}. If it is only slow, raise budget.time.`,
    );
  }

  /** Makes a model call, waiting out rate limits and outages off the agent's clock and on the record. */
  withRetries<T>(model: Model, call: () => Promise<T>): Promise<T> {
    const { journal, progress } = this.context;
    return withRetries(model, call, {
      signal: this.signal,
      onRetry: ({ reason, lostMs, waitMs, wait }) =>
        this.clock.off(async () => {
          const event = await journal.append({ type: 'wait', reason, ms: Math.round(lostMs + waitMs) });
          progress(`waiting: ${event.reason}`);
          await wait();
        }, lostMs),
    }).finally(() => progress(undefined));
  }

  #billedSince(first: TraceEvent | undefined): ['tokens' | 'usd', number][] {
    // A try that stored nothing but a late call has the same number as the next, so times tell them apart.
    const late = eventsOf(this.#lateCalls, 'late_call').filter(
      ({ by, at }) => by === 'agent' && at >= (first?.at ?? ''),
    );
    const calls = [
      ...eventsOf(this.context.journal.events, 'model_call'),
      ...late,
      // A provider's silence is not the agent's doing, so it spends none of the agent's budget.
    ].filter((call) => call.try >= (first?.try ?? 0) && !call.unanswered);
    return [
      ['tokens', calls.reduce((sum, { tokens }) => sum + tokens.input + tokens.output, 0)],
      ['usd', calls.reduce((sum, { usd }) => sum + (usd ?? 0), 0)],
    ];
  }

  #spent(budget: BudgetName): Stop {
    return { reason: 'budget', budget, detail: `spent its ${budget} budget of ${this.budget[budget]}` };
  }
}
