import { type AttemptId, attemptWorkflowId, runWorkflowId } from '../../domain/orchestration/attempt-ref.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { readStatus } from '../sdk/status.js';
import type { Backend } from './context.js';
import type { LiveStatus } from './schemas.js';

export async function liveStatusOf({ services, temporal }: Backend, run: RunRecord): Promise<LiveStatus> {
  const status = await readStatus(services, run, temporal);
  const workflowIds = [...new Set(status.steps.map(({ workflowId }) => workflowId))].sort();
  return {
    ...status,
    importedFrom: run.importedFrom,
    running: workflowIds.flatMap((id) => attemptOf(run, id) ?? []),
  };
}

/** Undefined for the run's own workflow, and for a batch. A long name is shortened in the id, so it is looked for. */
function attemptOf({ id: runId, cases, suite }: RunRecord, workflowId: string): AttemptId | undefined {
  const [written = '', , number] = workflowId.slice(runWorkflowId(runId).length + 1).split('/');
  if (number === undefined) return undefined;
  const start = decodeURIComponent(written).replace(/~[0-9a-f]{16}$/, '');
  return cases
    .filter(({ id }) => id.startsWith(start))
    .flatMap(({ id }) =>
      suite.variants.map((variant) => ({ case: id, variant: variant.id, attempt: Number(number) })),
    )
    .find((attempt) => attemptWorkflowId({ runId, ...attempt }) === workflowId);
}
