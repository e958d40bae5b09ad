import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { getExternalWorkflowHandle, isCancellation, startChild } from '@temporalio/workflow';
import { attemptWorkflowId } from '../domain/orchestration/attempt-ref.js';
import type { AttemptSummary, PlannedAttempt, RunInput, RunState } from '../domain/orchestration/contract.js';
import { settle } from '../domain/orchestration/schedule.js';
import { searchAttribute } from '../domain/orchestration/search-attributes.js';
import { attempt } from './attempt.js';
import { step } from './steps.js';

const watchedPerActivity = 25;
const lost: AttemptSummary = { outcome: 'error', usd: 0 };

/** The attempt workflows under way. They outlive a continue-as-new, after which the run adopts them. */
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
    const workflowId = attemptWorkflowId(ref);
    this.state.running[workflowId] = planned.holds;
    try {
      const child = await startChild(attempt, {
        workflowId,
        args: [{ ref, routing, machine: planned.machine, unprepared }],
        parentClosePolicy: 'ABANDON',
        staticSummary: `${ref.variant} on ${ref.case}, attempt ${ref.attempt}`,
        typedSearchAttributes: [
          searchAttribute('run', runId),
          searchAttribute('case', ref.case),
          searchAttribute('variant', ref.variant),
        ],
      });
      void child
        .result()
        .catch((error: unknown) => (isCancellation(error) ? undefined : lost))
        .then((summary) => this.#settle(workflowId, summary));
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      this.adopt([workflowId]);
    }
  }

  /** Watching, unlike a signal from the child, also notices one that an operator has terminated. */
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
      const ended = await step(this.input.routing, options, (the) => the.awaitAttempts([...open])).catch(
        () => [],
      );
      for (const { workflowId, summary, cancelled } of ended) {
        open.delete(workflowId);
        this.#settle(workflowId, cancelled ? undefined : (summary ?? lost));
      }
      this.onChange();
    }
  }

  #settle(workflowId: string, summary: AttemptSummary | undefined): void {
    settle(this.state, workflowId, summary);
    this.onChange();
  }
}
