import { Context } from '@temporalio/activity';
import { LRUCache } from 'lru-cache';
import { writeTrace } from '../../adapters/store/journal.js';
import { steeringIn } from '../../adapters/temporal/run-workflow.js';
import {
  type AttemptRef,
  attemptWorkflowId,
  runWorkflowId,
  variantIn,
} from '../../domain/orchestration/attempt-ref.js';
import { batchMs } from '../../domain/orchestration/batches.js';
import type { AttemptSummary, BatchInput, BatchSummary } from '../../domain/orchestration/contract.js';
import { Fault, retryDelayMs } from '../../domain/orchestration/faults.js';
import { summarise } from '../../domain/runs/make-result.js';
import type { ActivityContext } from '../context.js';
import { gradeOpened, recordError } from '../grade/grade.js';
import { openAttempt } from '../open-context.js';
import { runTry } from './run-attempt.js';

/** Each run's steering, as JSON. All the batches of a worker share one look at it. */
const steerings = new LRUCache<string, Promise<string | undefined>>({ max: 100, ttl: 500 });

/**
 * Takes short attempts through the same steps as an attempt's own workflow does, until its time or money is up or
 * the run is steered. Their journals and results make it safe to repeat.
 */
export async function runBatch(
  base: ActivityContext,
  { runId, attempts, maxUsd = Infinity, steering }: BatchInput,
): Promise<BatchSummary> {
  const startedAt = performance.now();
  const made: BatchSummary['made'] = [];
  let [usd, worked] = [0, 0];
  for (const { case: id, variant, attempt, countedUsd = 0 } of attempts) {
    base.signal.throwIfAborted();
    const ref = { runId, case: id, variant, attempt };
    const known = await base.services.runs.finalResult(ref);
    const summary = known ? summarise(known) : await makeAttempt(base, ref);
    const paid = Math.max(0, summary.usd - countedUsd);
    made.push({
      outcome: summary.outcome,
      fault: summary.fault,
      usd: paid,
      variant: variantIn(attemptWorkflowId(ref)),
    });
    usd += paid;
    if (known) continue;
    worked++;
    const isOver = summary.fault || usd >= maxUsd || performance.now() - startedAt > batchMs;
    if (isOver || base.draining.aborted || (await isSteered(runId, steering))) break;
  }
  const meanMs = worked > 0 ? (performance.now() - startedAt) / worked : undefined;
  return { made, rest: attempts.slice(made.length), meanMs };
}

/** A fault that is worth retrying fails the whole batch, which is then retried. Any other ends just this attempt. */
async function makeAttempt(base: ActivityContext, ref: AttemptRef): Promise<AttemptSummary> {
  const opened = await openAttempt(base, ref);
  opened.context.journal.holdOpening();
  try {
    await runTry(opened);
    await writeTrace(base.services.store, ref, opened.context.journal.events);
    return await gradeOpened(opened);
  } catch (error) {
    if (base.signal.aborted || !(error instanceof Fault) || retryDelayMs(error.kind, 1) !== undefined)
      throw error;
    // A full disk causes all sorts of other faults.
    await base.checkDisk();
    const message = opened.redactor.text(error.message).slice(0, 2000);
    const summary = await recordError(base, ref, message);
    return summary.outcome === 'error' ? { ...summary, fault: { kind: error.kind, message } } : summary;
  }
}

/** Asks the server, which needs no worker and adds nothing to the run's history. An outage changes nothing. */
async function isSteered(runId: string, steering: BatchInput['steering']): Promise<boolean> {
  const { client } = Context.current();
  const look = (): Promise<string | undefined> =>
    client
      .withDeadline(Date.now() + 1000, () => client.workflow.getHandle(runWorkflowId(runId)).describe())
      .then(
        (run) => JSON.stringify(steeringIn(run)),
        () => undefined,
      );
  if (!steerings.has(runId)) steerings.set(runId, look());
  const now = await steerings.get(runId);
  return now !== undefined && now !== JSON.stringify(steering);
}
