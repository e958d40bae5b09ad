import type { WorkflowExecutionDescription } from '@temporalio/client';
import { z } from 'zod';
import { waitUntil } from '../../adapters/programs/servers.js';
import { type Env, openServices } from '../../adapters/services.js';
import { unpricedModels } from '../../adapters/suite-files/preflight.js';
import { withEngine } from '../../adapters/temporal/engine.js';
import { hasWorker, isPrivate } from '../../adapters/temporal/queues.js';
import { RunWorkflow } from '../../adapters/temporal/run-workflow.js';
import { limits } from '../../domain/limits.js';
import type { Steering, SteeringMemo } from '../../domain/orchestration/contract.js';
import { ConflictError, InputError } from '../../domain/problems.js';
import { formatUsd } from '../../domain/report/text.js';
import type { RunStatus } from '../../domain/runs/status.js';
import type { Suite } from '../../domain/suite/suite.js';
import { refuseAny } from './checked.js';
import { readStatus } from './status.js';

export const steering = z.object({
  paused: z.boolean().optional().describe('A paused run starts no attempt. Those under way finish'),
  concurrency: z.int().min(1).max(limits.concurrency).optional(),
  maxUsd: z.number().positive().optional().describe('The run pauses once it has spent this much'),
}) satisfies z.ZodType<Steering>;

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
  return withEngine(services, async (engine) => {
    const workflow = new RunWorkflow(engine, runId);
    const open = await workflow.describe();
    const served = open && (await hasWorker(engine, open.taskQueue));
    if (!open || (!served && isPrivate(open.taskQueue))) {
      throw new ConflictError(
        `The run ${runId} is not under way. To start it again: retrial resume ${runId}`,
      );
    }
    const { tally, maxUsd } = await readStatus(services, run, engine);
    if (checked.paused === false && (checked.maxUsd ?? maxUsd ?? Number.POSITIVE_INFINITY) <= tally.usd) {
      throw new ConflictError(
        `The run ${runId} has spent ${formatUsd(tally.usd)}. To go on, raise its cap above that with --max-usd.`,
      );
    }
    await workflow.steer(checked);
    const shown = async () => shows(await workflow.describe(), checked);
    // The signal is safe with Temporal either way. Waiting only lets the status below show its effect.
    if (served)
      await waitUntil('the change', shown, { timeoutMs: 30_000, everyMs: 100 }).catch(() => undefined);
    return readStatus(services, run, engine);
  });
}

function shows(
  open: WorkflowExecutionDescription | undefined,
  { paused, concurrency, maxUsd }: Steering,
): boolean {
  const now = open?.memo?.steering as SteeringMemo | undefined;
  if (!now) return !open;
  const isPaused = now.pause !== undefined;
  return (
    isPaused === (paused ?? isPaused) &&
    now.concurrency === (concurrency ?? now.concurrency) &&
    now.maxUsd === (maxUsd ?? now.maxUsd)
  );
}

export function checkSteering(changes: Steering): Steering {
  const { data, error } = steering.safeParse(changes);
  if (data) return data;
  throw new InputError(error.issues.map(({ path, message }) => ({ field: path.join('.'), message })));
}

/** A cap cannot hold where prices are unknown. */
export async function checkPriced(suite: Suite): Promise<void> {
  refuseAny(await unpricedModels(suite));
}
