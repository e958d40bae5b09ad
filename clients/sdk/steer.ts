import { z } from 'zod';
import { type Env, openServices } from '../../adapters/services.js';
import { unpricedModels } from '../../adapters/suite-files/preflight.js';
import { withEngine } from '../../adapters/temporal/engine.js';
import { RunWorkflow } from '../../adapters/temporal/run-workflow.js';
import { limits } from '../../domain/limits.js';
import type { Steering } from '../../domain/orchestration/contract.js';
import { ConflictError, InputError } from '../../domain/problems.js';
import type { Suite } from '../../domain/suite/suite.js';

export const steering = z.object({
  paused: z.boolean().optional().describe('A paused run starts no attempt. Those under way finish'),
  concurrency: z.int().min(1).max(limits.concurrency).optional(),
  maxUsd: z.number().positive().optional().describe('The run pauses once it has spent this much'),
}) satisfies z.ZodType<Steering>;

/** Pauses or continues a live run, or changes its concurrency or its cap. */
export async function steer(runId: string, changes: Steering, options: { env?: Env } = {}): Promise<void> {
  const checked = checkSteering(changes);
  const services = await openServices(options.env);
  const { suite } = await services.runs.get(runId);
  await checkPriced({ ...suite, maxUsd: checked.maxUsd });
  await withEngine(services, async (engine) => {
    const workflow = new RunWorkflow(engine, runId);
    if (await workflow.describe()) return workflow.steer(checked);
    throw new ConflictError(`The run ${runId} is not under way. To start it again: retrial resume ${runId}`);
  });
}

export function checkSteering(changes: Steering): Steering {
  const { data, error } = steering.safeParse(changes);
  if (data) return data;
  throw new InputError(error.issues.map(({ path, message }) => ({ field: path.join('.'), message })));
}

/** A cap cannot hold where prices are unknown. */
export async function checkPriced(suite: Suite): Promise<void> {
  const problems = await unpricedModels(suite);
  if (problems.length === 0) return;
  throw new InputError(problems.map(({ path, ...problem }) => ({ field: path.join('.'), ...problem })));
}
