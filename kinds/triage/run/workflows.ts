import { continueAsNew, isCancellation } from '@temporalio/workflow';
import type { Activities } from '../../../activities/index.js';
import { faultOf, step } from '../../../workflows/steps.js';
import type { miningActivities } from './mine/index.js';
import type { MineInput } from './mine/job.js';

type Mining = Activities<typeof miningActivities>;

/** Keeps a history far below Temporal's limit. */
const threadsPerExecution = 500;
const faultsBeforeStop = 10;

/** Leaves an outcome in the store for each thread. Gives the reason if it stopped short. */
export async function mine(input: MineInput): Promise<string | undefined> {
  const { job, routing, maxUsd, from = 0 } = input;
  const end = Math.min(from + threadsPerExecution, input.threads);
  let next = from;
  let spentUsd = input.spentUsd ?? 0;
  let faultsInARow = 0;
  let stopped: string | undefined;

  /** Gives the dollars that it cost. */
  async function mineOne(at: number): Promise<number> {
    try {
      const usd = await step(routing, { summary: `Mine thread ${at + 1}` }, (activities: Mining) =>
        activities.mineThread(job, at),
      );
      faultsInARow = 0;
      return usd;
    } catch (error) {
      if (isCancellation(error)) throw error;
      const { kind, message } = faultOf(error);
      if (kind === 'credentials' || ++faultsInARow >= faultsBeforeStop) stopped ??= message;
      return step(routing, { summary: 'Record the error' }, (activities: Mining) =>
        activities.recordMiningError(job, at, message),
      );
    }
  }

  const lane = async () => {
    while (next < end && stopped === undefined) {
      const usd = await mineOne(next++);
      spentUsd += usd;
      if (maxUsd !== undefined && spentUsd >= maxUsd && next < input.threads)
        stopped ??= `It has spent $${spentUsd.toFixed(2)}, and its cap is $${maxUsd}`;
    }
  };
  await Promise.all(Array.from({ length: input.concurrency }, lane));
  if (stopped === undefined && end < input.threads)
    await continueAsNew<typeof mine>({ ...input, from: end, spentUsd });
  return stopped;
}
