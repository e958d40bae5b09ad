/** What Temporal adds to a stored attempt. A whole status of its run would read every result, so it is not used. */
import { type Temporal, workflowUrl } from '../../adapters/temporal/connection.js';
import { hasWorker, isPrivate } from '../../adapters/temporal/queues.js';
import { isOf, RunWorkflow } from '../../adapters/temporal/run-workflow.js';
import { attemptWorkflowId } from '../../domain/orchestration/attempt-ref.js';
import type { AttemptDetail, ShownAttempt } from '../../domain/report/attempt-detail.js';
import type { RunRecord } from '../../domain/runs/run.js';
import type { Backend } from './context.js';

const patienceMs = 5000;

export async function liveAttemptOf(
  { services: { runs }, temporal }: Backend,
  detail: AttemptDetail,
): Promise<ShownAttempt> {
  const { result } = detail;
  const run = await runs.get(detail.runId);
  if (run.importedFrom) return { ...detail, runState: result ? undefined : 'finished' };
  const runId = (!result?.regraded && result?.inheritedFrom) || run.id;
  // A stored attempt can be read while Temporal is down.
  const ask = <Answer>(question: () => Promise<Answer>) =>
    temporal.client.withDeadline(Date.now() + patienceMs, question).catch(() => undefined);
  const stateOfRun = async () => {
    const live = await ask(() => stateInTemporal(temporal, run));
    // Read second, since a run writes its ending before its workflow closes.
    return (await runs.ending(run.id))?.state ?? live;
  };
  const [uiUrl, runState] = await Promise.all([
    ask(() => checkedUrl(temporal, attemptWorkflowId({ ...detail, runId }))),
    result ? undefined : stateOfRun(),
  ]);
  return { ...detail, uiUrl, runState };
}

/** The run is asked, and not the attempt's workflow, because an attempt in a batch has none. */
async function stateInTemporal(temporal: Temporal, run: RunRecord): Promise<ShownAttempt['runState']> {
  const open = await new RunWorkflow(temporal, run.id).describe();
  if (!open || !isOf(run, open)) return 'interrupted';
  if (await hasWorker(temporal, open.taskQueue)) return 'running';
  return isPrivate(open.taskQueue) ? 'interrupted' : 'waiting';
}

/** Throws where there is no workflow: before an attempt starts, in a batch, or once Temporal has dropped its history. */
async function checkedUrl(temporal: Temporal, workflowId: string): Promise<string | undefined> {
  await temporal.client.workflow.getHandle(workflowId).describe();
  return workflowUrl(temporal, workflowId);
}
