import type { WorkflowExecutionDescription } from '@temporalio/client';
import { waitUntil } from '../../adapters/programs/servers.js';
import { openServices } from '../../adapters/services.js';
import { withTemporal } from '../../adapters/temporal/connection.js';
import { hasWorker, isPrivate } from '../../adapters/temporal/queues.js';
import { RunWorkflow, steeringIn } from '../../adapters/temporal/run-workflow.js';
import type { Env } from '../../domain/env.js';
import type { Steering } from '../../domain/orchestration/contract.js';
import { ConflictError } from '../../domain/problems.js';
import { formatUsd } from '../../domain/report/text.js';
import type { RunStatus } from '../../domain/runs/status.js';
import { checkPriced, checkSteering } from './check-limits.js';
import { readStatus } from './status.js';

/** Pauses or continues a live run, or changes its concurrency or its cap, and gives its status after that. */
export async function steer(
  runId: string,
  changes: Steering,
  options: { env?: Env } = {},
): Promise<RunStatus> {
  const checked = checkSteering(changes);
  const services = await openServices(options.env);
  const run = await services.runs.get(runId);
  await checkPriced({ ...run.suite, maxUsd: checked.maxUsd });
  return withTemporal(services, async (temporal) => {
    const workflow = new RunWorkflow(temporal, runId);
    const open = await workflow.own(run);
    const served = open && (await hasWorker(temporal, open.taskQueue));
    if (!open || (!served && isPrivate(open.taskQueue))) {
      throw new ConflictError(
        `The run ${runId} is not under way. To start it again: retrial resume ${runId}`,
      );
    }
    const { tally, maxUsd } = await readStatus(services, run, temporal);
    if (checked.paused === false && (checked.maxUsd ?? maxUsd ?? Number.POSITIVE_INFINITY) <= tally.usd) {
      throw new ConflictError(
        `The run ${runId} has spent ${formatUsd(tally.usd)}. To go on, raise its cap above that with --max-usd.`,
      );
    }
    await services.runs.steer(run, checked);
    await workflow.steer(checked);
    const shown = async () => shows(await workflow.describe(), checked);
    // The signal is safe with Temporal either way. Waiting only lets the status below show its effect.
    if (served)
      await waitUntil('the change', shown, { timeoutMs: 30_000, everyMs: 100 }).catch(() => undefined);
    return readStatus(services, run, temporal);
  });
}

function shows(
  open: WorkflowExecutionDescription | undefined,
  { paused, concurrency, maxUsd }: Steering,
): boolean {
  const now = steeringIn(open);
  if (!now) return !open;
  const isPaused = now.pause !== undefined;
  return (
    isPaused === (paused ?? isPaused) &&
    now.concurrency === (concurrency ?? now.concurrency) &&
    now.maxUsd === (maxUsd ?? now.maxUsd)
  );
}
