import type { ActivityContext } from '../../../../activities/context.js';

/** Their code is loaded on first use, so that a run does not pay for it. */
export const miningActivities = {
  async mineThread(context: ActivityContext, job: string, at: number): Promise<number> {
    return (await import('./mine-thread.js')).mineThread(context, job, at);
  },
  async recordMiningError(
    context: ActivityContext,
    job: string,
    at: number,
    message: string,
  ): Promise<number> {
    return (await import('./mine-thread.js')).recordMiningError(context, job, at, message);
  },
};
