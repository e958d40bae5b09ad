import {
  ApplicationFailure,
  defaultPayloadConverter,
  type WorkflowExecutionDescription,
  WorkflowFailedError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { rootCause } from '@temporalio/common';
import pMap from 'p-map';
import { runWorkflowId, summaryText } from '../../domain/orchestration/attempt-ref.js';
import type {
  Routing,
  RunInput,
  RunOutcome,
  RunProgress,
  Steering,
  SteeringMemo,
} from '../../domain/orchestration/contract.js';
import { replayTimeoutMs } from '../../domain/orchestration/replay-timeout.js';
import { searchAttribute, searchAttributeNames } from '../../domain/orchestration/search-attributes.js';
import { ConflictError } from '../../domain/problems.js';
import { plannedAttempts, type RunRecord } from '../../domain/runs/run.js';
import type { PendingStep } from '../../domain/runs/status.js';
import { abortable } from './abortable.js';
import type { Temporal } from './connection.js';
import { isKnownDead } from './identity.js';
import { hasWorker, isPrivate } from './queues.js';
import { ensureSearchAttributes } from './search-attributes.js';
import { throughRestarts } from './through-restarts.js';

const started = 2;

/** One run's workflows in Temporal. */
export class RunWorkflow {
  readonly id: string;

  constructor(
    private readonly temporal: Temporal,
    private readonly runId: string,
  ) {
    this.id = runWorkflowId(runId);
  }

  /** With `steering`, the workflow has it before it starts any attempt. */
  async start(run: RunRecord, routing: Routing, steering: Steering = {}): Promise<void> {
    await ensureSearchAttributes(this.temporal);
    const input: RunInput = { runId: run.id, routing, steering };
    await this.temporal.client.workflow.start('run', {
      workflowId: this.id,
      taskQueue: routing.main,
      args: [input],
      // A private queue's workflow changes hands only at a resume, which a longer timeout would delay.
      workflowTaskTimeout: isPrivate(routing.main) ? undefined : replayTimeoutMs(routing),
      memo: { createdAt: run.createdAt },
      staticSummary: summaryText(`${run.suite.name}: ${plannedAttempts(run)} attempts`),
      typedSearchAttributes: [searchAttribute('run', run.id)],
    });
  }

  /**
   * The task queue of this run's workflow, if it is open. Another store can hold a run with the same id:
   * its workflow is never joined, and is ended only where the command that ran it is gone.
   */
  async openQueue(run: RunRecord): Promise<string | undefined> {
    const open = await this.describe();
    if (!open || isOf(run, open)) return open?.taskQueue;
    if (!isPrivate(open.taskQueue) || (await hasWorker(this.temporal, open.taskQueue)))
      throw anotherStores(run, 'Choose another id.');
    await this.terminate("Another store's run took its id");
    return undefined;
  }

  /** This run's open workflow, for a command that would change it. Another store's is refused. */
  async own(run: RunRecord): Promise<WorkflowExecutionDescription | undefined> {
    const open = await this.describe();
    if (open && !isOf(run, open))
      throw anotherStores(run, 'Only a command that uses that store may change it.');
    return open;
  }

  /** Undefined unless the workflow is open. */
  describe(): Promise<WorkflowExecutionDescription | undefined> {
    return this.#describe(this.id);
  }

  result(signal: AbortSignal): Promise<RunOutcome> {
    return throughRestarts(this.temporal.client, signal, () => this.#handle().result()).catch(
      (error: unknown) => {
        if (!(error instanceof WorkflowFailedError)) throw error;
        throw new Error(`The run ${this.runId} could not go on. ${rootCause(error)}`, { cause: error });
      },
    );
  }

  /** Needs a worker to answer. */
  progress(signal: AbortSignal): Promise<RunProgress> {
    const { client } = this.temporal;
    return abortable(client, signal, () =>
      client.withDeadline(Date.now() + 5000, () => this.#handle().query('progress')),
    );
  }

  steer(steering: Steering): Promise<void> {
    return this.#handle().signal('steer', steering);
  }

  async cancel(): Promise<void> {
    await this.#handle().cancel().catch(unlessGone);
  }

  /** Ends the run and its attempts without a worker's help. */
  async terminate(reason: string): Promise<void> {
    const end = (id: string) =>
      this.temporal.client.workflow.getHandle(id).terminate(reason).catch(unlessGone);
    const children = (await this.describe())?.raw.pendingChildren ?? [];
    await end(this.id);
    // The list of open workflows lags, and may lack a child that has only just started.
    const ids = new Set([
      ...children.map((child) => child.workflowId ?? ''),
      ...(await this.#openWorkflows()),
    ]);
    await pMap(ids, end, { concurrency: 16 });
  }

  /** The steps of the run itself, and of up to `limit` of its attempts. */
  async pendingSteps(limit = Number.POSITIVE_INFINITY): Promise<PendingStep[]> {
    const ids = new Set([this.id, ...(await this.#openWorkflows(limit))]);
    const stepsOf = async (workflowId: string) =>
      ((await this.#describe(workflowId))?.raw.pendingActivities ?? []).map((activity): PendingStep => {
        const [details] = activity.heartbeatDetails?.payloads ?? [];
        return {
          workflowId,
          activityId: activity.activityId ?? '',
          name: activity.activityType?.name ?? '',
          worker:
            activity.state && activity.state >= started ? (activity.lastWorkerIdentity ?? '') : undefined,
          doing: details && defaultPayloadConverter.fromPayload<string | undefined>(details),
        };
      });
    return (await pMap(ids, stepsOf, { concurrency: 16 })).flat();
  }

  /** Frees the steps of workers that died on this machine, sooner than their heartbeats would time out. */
  async reclaim(): Promise<void> {
    const lost = (await this.pendingSteps()).filter(({ worker }) => worker && isKnownDead(worker));
    const failure = ApplicationFailure.create({ type: 'worker_lost', message: 'Its worker died' });
    // One that has timed out in the meantime is already free.
    await Promise.allSettled(lost.map((step) => this.temporal.client.activity.fail(step, failure)));
  }

  #handle() {
    return this.temporal.client.workflow.getHandle(this.id);
  }

  async #describe(workflowId: string): Promise<WorkflowExecutionDescription | undefined> {
    const found = await this.temporal.client.workflow.getHandle(workflowId).describe().catch(unlessGone);
    return found?.status.name === 'RUNNING' ? found : undefined;
  }

  async #openWorkflows(limit = Number.POSITIVE_INFINITY): Promise<string[]> {
    const query = `${searchAttributeNames.run} = ${JSON.stringify(this.runId)} AND ExecutionStatus = "Running"`;
    const ids: string[] = [];
    for await (const { workflowId } of this.temporal.client.workflow.list({
      query,
      pageSize: Math.min(limit, 1000),
    })) {
      if (ids.push(workflowId) >= limit) break;
    }
    return ids;
  }
}

/** What a run's workflow last published of its steering. Undefined until it has planned. */
export function steeringIn(workflow: WorkflowExecutionDescription | undefined): SteeringMemo | undefined {
  return workflow?.memo?.steering as SteeringMemo | undefined;
}

/** Whether a workflow is this run's, and not that of a run with the same id in another store. */
export function isOf(run: RunRecord, { memo }: WorkflowExecutionDescription): boolean {
  return (memo?.createdAt ?? run.createdAt) === run.createdAt;
}

function anotherStores(run: RunRecord, advice: string): ConflictError {
  return new ConflictError(
    `Another store's run named ${run.id} is under way on this Temporal server. ${advice}`,
  );
}

function unlessGone(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError) return undefined;
  throw error;
}
