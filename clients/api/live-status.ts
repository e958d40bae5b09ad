import { runWorkflowId } from '../../domain/orchestration/attempt-ref.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { readStatus } from '../sdk/status.js';
import type { Backend } from './context.js';
import type { LiveStatus } from './schemas.js';

export async function liveStatusOf({ services, temporal }: Backend, run: RunRecord): Promise<LiveStatus> {
  const status = await readStatus(services, run, temporal);
  const own = runWorkflowId(run.id);
  const names = status.steps
    .filter(({ workflowId }) => workflowId !== own)
    .map(({ workflowId }) => workflowId.slice(own.length + 1));
  const running = [...new Set(names)].sort().map((name) => {
    const [caseId = '', variant = '', attempt] = name.split('/').map(decodeURIComponent);
    return { case: caseId, variant, attempt: Number(attempt) };
  });
  return { ...status, importedFrom: run.importedFrom, running };
}
