import { openServices } from '../../adapters/services.js';
import { withTemporal } from '../../adapters/temporal/connection.js';
import { hasWorker } from '../../adapters/temporal/queues.js';
import { RunWorkflow } from '../../adapters/temporal/run-workflow.js';
import type { Env } from '../../domain/env.js';
import type { RunStatus } from '../../domain/runs/status.js';
import { readStatus } from './status.js';

const windDownMs = 60_000;

/** Ends a run and all that it has under way. Finished attempts stay, and `resume` can still go on from them. */
export async function cancel(runId: string, options: { env?: Env } = {}): Promise<RunStatus> {
  const services = await openServices(options.env);
  const { runs } = services;
  const run = await runs.get(runId);
  if (run.importedFrom || (await runs.ending(runId))) return readStatus(services, run);
  await withTemporal(services, async (temporal) => {
    const workflow = new RunWorkflow(temporal, runId);
    const open = await workflow.own(run);
    if (open && (await hasWorker(temporal, open.taskQueue))) {
      await workflow.cancel();
      await workflow.reclaim();
      // Where the workers do not wind it down in time, it is ended without them.
      await workflow.result(AbortSignal.timeout(windDownMs)).catch(() => undefined);
    }
    if (await runs.ending(runId)) return;
    await workflow.terminate('Cancelled');
    await runs.end(runId, { state: 'cancelled' });
  });
  return readStatus(services, run);
}
