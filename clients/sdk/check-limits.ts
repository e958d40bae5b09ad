import { z } from 'zod';
import { unpricedModels } from '../../adapters/suite-files/preflight.js';
import { limits } from '../../domain/limits.js';
import type { Steering } from '../../domain/orchestration/contract.js';
import type { Suite } from '../../domain/suite/suite.js';
import { checked, refuseAny } from './checked.js';

export const steering = z.object({
  paused: z.boolean().optional().describe('A paused run starts no attempt. Those under way finish'),
  concurrency: z.int().min(1).max(limits.concurrency).optional(),
  maxUsd: z.number().positive().optional().describe('The run pauses once it has spent this much'),
}) satisfies z.ZodType<Steering>;

export function checkSteering(changes: Steering): Steering {
  return checked(steering, changes);
}

/** Refuses a dollar limit on a model whose price is unknown, since the limit could not be enforced. */
export async function checkPriced(suite: Suite): Promise<void> {
  refuseAny(await unpricedModels(suite));
}
