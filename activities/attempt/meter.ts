import { withPatience } from '../../adapters/models/patience.js';
import type { Budget, BudgetName } from '../../domain/suite/budget.js';
import { toMs } from '../../domain/suite/fields.js';
import type { Model } from '../../domain/suite/model.js';
import { eventsOf, type Stop, survivingEvents } from '../../domain/trace/events.js';
import { totalsOf } from '../../domain/trace/totals.js';
import type { AttemptContext } from '../context.js';
import { Clock } from './clock.js';

/** Holds an agent to its budgets. It counts from the journal, so a crash resets nothing. */
export class Meter {
  readonly clock: Clock;
  /** Aborted when the agent's time is up or the attempt is interrupted. Pass it to all that the agent runs. */
  readonly signal: AbortSignal;

  constructor(
    readonly budget: Budget & { time: string },
    elapsedMs: number,
    private readonly context: AttemptContext,
  ) {
    this.clock = new Clock(elapsedMs, toMs(budget.time));
    this.signal = AbortSignal.any([this.clock.expired, context.signal]);
  }

  /** The stop to report once `signal` has aborted. Throws where the cause was not the agent's. */
  timeUp(): Stop | undefined {
    this.context.signal.throwIfAborted();
    return this.clock.expired.aborted ? this.#spent('time') : undefined;
  }

  /**
   * The budget that forbids one more call, if any. `inFlight` counts calls begun but not yet journalled.
   * Tokens and money count every try. Calls count from the last clean start, which was not the agent's fault.
   */
  forbids(call: 'model' | 'tool', inFlight = 0): Stop | undefined {
    const { events } = this.context.journal;
    const { agent, toolCalls } = totalsOf(events);
    const used: [Exclude<BudgetName, 'time'>, number][] =
      call === 'tool'
        ? [['toolCalls', toolCalls + inFlight]]
        : [
            ['modelCalls', eventsOf(survivingEvents(events), 'model_call').length + inFlight],
            ['tokens', agent.input + agent.output],
            ['usd', eventsOf(events, 'model_call').reduce((sum, { usd }) => sum + (usd ?? 0), 0)],
          ];
    const spent = used.find(([name, amount]) => amount >= (this.budget[name] ?? Number.POSITIVE_INFINITY));
    return this.timeUp() ?? (spent && this.#spent(spent[0]));
  }

  /** Makes a model call, waiting out the provider's setbacks off the agent's clock and on the record. */
  patiently<T>(model: Model, call: () => Promise<T>): Promise<T> {
    const { journal, progress } = this.context;
    return withPatience(model, call, {
      signal: this.signal,
      onSetback: ({ reason, lostMs, waitMs, wait }) =>
        this.clock.off(async () => {
          const event = await journal.append({ type: 'wait', reason, ms: Math.round(lostMs + waitMs) });
          progress(`waiting: ${event.reason}`);
          await wait();
        }, lostMs),
    }).finally(() => progress(undefined));
  }

  #spent(budget: BudgetName): Stop {
    return { reason: 'budget', budget, detail: `spent its ${budget} budget of ${this.budget[budget]}` };
  }
}
