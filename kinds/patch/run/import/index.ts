import type { ActivityContext } from '../../../../activities/context.js';

/** Their code is loaded on first use, so that a run does not pay for it. */
export const importActivities = {
  async proveCommit(context: ActivityContext, job: string, at: number): Promise<boolean> {
    return (await import('./steps.js')).proveCommit(context, job, at);
  },
  async describeCommit(context: ActivityContext, job: string, at: number): Promise<void> {
    return (await import('./steps.js')).describeCommit(context, job, at);
  },
};
