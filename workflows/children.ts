import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { getExternalWorkflowHandle, isCancellation, patched, startChild, uuid4 } from '@temporalio/workflow';
import {
  type AttemptRef,
  attemptName,
  attemptWorkflowId,
  runWorkflowId,
  summaryText,
} from '../domain/orchestration/attempt-ref.js';
import { notePace, unclaimedUsd } from '../domain/orchestration/batches.js';
import type {
  AttemptEnd,
  BatchSummary,
  PlannedAttempt,
  RunInput,
  RunState,
} from '../domain/orchestration/contract.js';
import { noteTime, settle, settleBatch, steeringOf } from '../domain/orchestration/schedule.js';
import { searchAttribute } from '../domain/orchestration/search-attributes.js';
import { attempt } from './attempt.js';
import { batch } from './batch.js';
import { step } from './steps.js';

type ChildEnd = AttemptEnd | BatchSummary;

const watchedPerActivity = 25;
const lost: AttemptEnd = { outcome: 'error', usd: 0 };
const cancelled: AttemptEnd = { usd: 0 };

/** Runs that began under 0.1.0 did not shorten long ids, and must replay. */
function workflowIdOf(ref: AttemptRef): string {
  const whole = `${runWorkflowId(ref.runId)}/${attemptName(ref)}`;
  const id = attemptWorkflowId(ref);
  return id === whole || patched('short-workflow-ids') ? id : whole;
}

/** The workflows of the attempts and batches under way. They outlive a continue-as-new, after which the run adopts them. */
export class Children {
  constructor(
    private readonly input: RunInput,
    private readonly state: RunState,
    private readonly onChange: () => void,
  ) {}

  /** Resolves once the server has the child, which is when it is safe to continue as new or to cancel. */
  async start(planned: PlannedAttempt, unprepared: string | undefined): Promise<void> {
    const { runId, routing } = this.input;
    const ref = { runId, case: planned.case, variant: planned.variant, attempt: planned.attempt };
    const workflowId = workflowIdOf(ref);
    this.state.running[workflowId] = planned.holds;
    if (planned.countedUsd) this.state.counted = { ...this.state.counted, [workflowId]: planned.countedUsd };
    noteTime(this.state, planned, null);
    const startedAt = Date.now();
    const starting = startChild(attempt, {
      workflowId,
      args: [{ ref, routing, machine: planned.machine, unprepared }],
      parentClosePolicy: 'ABANDON',
      staticSummary: summaryText(`${ref.variant} on ${ref.case}, attempt ${ref.attempt}`),
      typedSearchAttributes: [
        searchAttribute('run', runId),
        searchAttribute('case', ref.case),
        searchAttribute('variant', ref.variant),
      ],
    });
    await this.#follow(workflowId, starting, (end) => {
      noteTime(this.state, planned, Date.now() - startedAt);
      if (planned.short && 'ms' in end && end.ms !== undefined) notePace(this.state, planned.holds, end.ms);
    });
  }

  /** Like `start`, for short attempts that all hold what the first holds. */
  async startBatch(first: PlannedAttempt, attempts: PlannedAttempt[]): Promise<void> {
    const { input, state } = this;
    const { runId, routing } = input;
    const workflowId = `${runWorkflowId(runId)}/batch-${uuid4().slice(0, 13)}`;
    const unclaimed = unclaimedUsd(state);
    const maxUsd = unclaimed === undefined ? undefined : unclaimed / state.concurrency;
    state.running[workflowId] = first.holds;
    state.batches = {
      ...state.batches,
      [workflowId]: { startedAt: Date.now(), attempts: attempts.length, maxUsd },
    };
    const starting = startChild(batch, {
      workflowId,
      args: [{ runId, routing, attempts, maxUsd, steering: steeringOf(state) }],
      parentClosePolicy: 'ABANDON',
      staticSummary: summaryText(`${attempts.length} short attempts, from ${first.variant} on ${first.case}`),
      typedSearchAttributes: [searchAttribute('run', runId)],
    });
    await this.#follow(workflowId, starting);
  }

  async #follow(
    workflowId: string,
    starting: Promise<{ result(): Promise<ChildEnd> }>,
    onEnd?: (end: ChildEnd) => void,
  ): Promise<void> {
    try {
      const child = await starting;
      void child
        .result()
        .catch((error: unknown) => (isCancellation(error) ? cancelled : lost))
        .then((summary) => {
          onEnd?.(summary);
          return this.#settle(workflowId, summary);
        });
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      this.adopt([workflowId]);
    }
  }

  /**
   * Waits for attempts that an earlier history started. An activity watches them, which, unlike a signal from
   * the child, also notices one that an operator has terminated.
   */
  adopt(workflowIds: string[]): void {
    for (let from = 0; from < workflowIds.length; from += watchedPerActivity) {
      void this.#watch(new Set(workflowIds.slice(from, from + watchedPerActivity)));
    }
  }

  async cancel(): Promise<void> {
    // One that has just ended cannot be cancelled, and need not be.
    await Promise.allSettled(
      Object.keys(this.state.running).map((id) => getExternalWorkflowHandle(id).cancel()),
    );
  }

  async #watch(open: Set<string>): Promise<void> {
    while (open.size > 0) {
      const options = { summary: `Wait for ${open.size} attempts under way` };
      const ended = await step(this.input.routing, options, (activities) =>
        activities.awaitAttempts([...open]),
      ).catch(() => []);
      for (const each of ended) {
        open.delete(each.workflowId);
        void this.#settle(each.workflowId, each.cancelled ? cancelled : (each.summary ?? lost));
      }
      this.onChange();
    }
  }

  async #settle(workflowId: string, summary: ChildEnd): Promise<void> {
    if ('made' in summary) settleBatch(this.state, workflowId, summary);
    else if (this.state.batches?.[workflowId]) this.#settleLostBatch(workflowId, summary);
    else await this.#settleAttempt(workflowId, summary);
    this.onChange();
  }

  /** One that was cancelled or terminated does not say what it made or spent. The run stops, and `resume` asks the store. */
  #settleLostBatch(workflowId: string, summary: AttemptEnd): void {
    settleBatch(this.state, workflowId, { made: [], rest: [] });
    const how = summary === cancelled ? 'cancelled' : 'terminated';
    this.state.end ??= { state: 'stopped', reason: `Its workflow ${workflowId} was ${how}` };
  }

  async #settleAttempt(workflowId: string, summary: AttemptEnd): Promise<void> {
    const { runId, routing } = this.input;
    let { usd } = summary;
    // A workflow that was cancelled or terminated does not say what it spent, so the ledger is asked.
    if ([cancelled, lost].includes(summary) && !this.state.end && patched('count-unfinished-attempts')) {
      const options = { summary: 'Read what an unfinished attempt spent' };
      usd = await step(routing, options, (activities) => activities.spentBy(runId, workflowId)).catch(
        () => 0,
      );
    }
    settle(this.state, workflowId, { ...summary, usd });
  }
}
