import {
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  getExternalWorkflowHandle,
  setHandler,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { takeAttempts } from '../domain/orchestration/batches.js';
import type {
  RunInput,
  RunProgress,
  RunState,
  SlotRequest,
  Steering,
} from '../domain/orchestration/contract.js';
import {
  enforceCap,
  hasWaiting,
  nextToStart,
  placeInLine,
  requestSlot,
  steer,
  steeringOf,
} from '../domain/orchestration/schedule.js';
import { Children } from './children.js';
import { Preparations } from './preparations.js';
import { step } from './steps.js';

/**
 * Past `soft` events the run starts no checkout, and continues as new once none is under way.
 * Past `hard`, while it waits for that, it starts no attempt either.
 */
const history = { soft: 2000, hard: 6000 };
/** For a plan that does not give its own, as those of 0.1.0 do not. */
const defaultLowWater = 100;

function isLong(): boolean {
  const { historyLength, continueAsNewSuggested } = workflowInfo();
  return continueAsNewSuggested || historyLength > history.soft;
}

/** Keeps as many attempts under way as the limits allow. */
export class Window {
  #changed = false;
  #published = '';
  #pausedAt: number | undefined;
  /** Since this history began. `status` leaves it out of the pace. */
  #pausedMs = 0;
  #cancelSent = false;
  readonly #children: Children;
  readonly #preparations: Preparations;

  constructor(
    private readonly input: RunInput,
    private readonly state: RunState,
  ) {
    const wake = () => {
      this.#changed = true;
    };
    this.#preparations = new Preparations(input, wake);
    this.#children = new Children(input, state, wake);
    this.#children.adopt(Object.keys(state.running));
    setHandler(defineSignal<[Steering]>('steer'), (steering) => {
      steer(state, steering);
      wake();
    });
    setHandler(defineSignal<[SlotRequest]>('slot'), (request) => {
      requestSlot(state, request);
      wake();
    });
    setHandler(defineQuery<number, [SlotRequest]>('placeInLine'), (request) => placeInLine(state, request));
    setHandler(defineQuery<RunProgress>('progress'), () => ({
      tally: state.tally,
      running: Object.keys(state.running).length,
      pause: state.pause,
    }));
  }

  cancel(): void {
    this.state.end = { state: 'cancelled' };
    this.#changed = true;
  }

  /** Resolves when nothing is waiting or under way. */
  async drain(): Promise<void> {
    const { state } = this;
    enforceCap(state);
    for (;;) {
      this.#changed = false;
      await (state.end ? this.#windDown() : this.#fill());
      this.#publishSteering();
      const preparing = this.#preparations.pending > 0;
      const busy = preparing || Object.keys(state.running).length > 0;
      if (!busy && (state.end || !hasWaiting(state))) return;
      if (!preparing && !state.end && isLong()) {
        const lanes = state.lanes.map((lane) => ({
          ...lane,
          ready: lane.ready.map((attempt) => this.#preparations.carriedOver(attempt)),
        }));
        await continueAsNew({ ...this.input, state: { ...state, lanes } });
      }
      await condition(() => this.#changed);
    }
  }

  async #fill(): Promise<void> {
    const { state } = this;
    await this.#readAhead();
    const { historyLength } = workflowInfo();
    if (!isLong() && !state.pause) {
      this.#preparations.startFor(state.lanes.flatMap((lane) => lane.ready).sort((a, b) => a.rank - b.rank));
    }
    const starts: Promise<void>[] = [];
    while (historyLength <= history.hard) {
      const next = nextToStart(state, (attempt) => this.#preparations.isSettled(attempt));
      if (!next) break;
      const attempts = takeAttempts(state, next.lane, next.attempt, Date.now());
      const [first = next.attempt] = attempts;
      starts.push(
        attempts.length > 1
          ? this.#children.startBatch(first, attempts)
          : this.#children.start(first, this.#preparations.failureOf(first)),
      );
    }
    await Promise.all(starts);
    // Loop again: a lane that is now empty must load its next page of the plan.
    if (starts.length > 0) this.#changed = true;
  }

  async #readAhead(): Promise<void> {
    const { runId, routing } = this.input;
    const { lowWater = defaultLowWater } = this.state;
    for (const lane of this.state.lanes) {
      const { next } = lane;
      if (next === undefined || lane.ready.length >= lowWater) continue;
      const page = await step(routing, { summary: 'Read more of the plan' }, (activities) =>
        activities.readPlan(runId, next),
      );
      lane.ready.push(...page.ready);
      lane.next = page.next;
    }
  }

  /** A run that stops itself lets the attempts under way finish. One that is cancelled does not. */
  async #windDown(): Promise<void> {
    this.#preparations.cancel();
    if (this.state.end?.state !== 'cancelled' || this.#cancelSent) return;
    this.#cancelSent = true;
    await this.#children.cancel();
  }

  #publishSteering(): void {
    const steering = steeringOf(this.state);
    if (JSON.stringify(steering) === this.#published) return;
    this.#published = JSON.stringify(steering);
    if (this.#pausedAt !== undefined) this.#pausedMs += Date.now() - this.#pausedAt;
    this.#pausedAt = steering.pause && Date.now();
    upsertMemo({ steering, pausedMs: this.#pausedMs });
    // Tell the campaign that started the run, so that it can notify people of a pause. It may have ended already.
    const campaign = workflowInfo().parent?.workflowId;
    if (campaign)
      getExternalWorkflowHandle(campaign)
        .signal('steering', steering)
        .catch(() => undefined);
  }
}
