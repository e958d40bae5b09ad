/** Loaded on first use, so that a run does not pay for them. */
import type { ActivityContext } from '../../../../activities/context.js';

export async function mineThread(context: ActivityContext, job: string, at: number): Promise<number> {
  return (await import('./mine-thread.js')).mineThread(context, job, at);
}

export async function recordMiningError(
  context: ActivityContext,
  job: string,
  at: number,
  message: string,
): Promise<number> {
  return (await import('./mine-thread.js')).recordMiningError(context, job, at, message);
}
