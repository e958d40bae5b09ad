import { continueAsNew, isCancellation } from '@temporalio/workflow';
import type { MineInput } from '../domain/triage/mining/job.js';
import { faultOf, step } from './steps.js';

/** Keeps a history far below Temporal's limit. */
const threadsPerExecution = 500;
const faultsBeforeStop = 10;

/** Leaves an outcome in the store for each thread. Gives the reason if it stopped short. */
export async function mine(input: MineInput): Promise<string | undefined> {
  const { job, routing, from = 0 } = input;
  const end = Math.min(from + threadsPerExecution, input.threads);
  let next = from;
  let faultsInARow = 0;
  let stopped: string | undefined;

  async function mineOne(at: number): Promise<void> {
    try {
      await step(routing, { summary: `Mine thread ${at + 1}` }, (the) => the.mineThread(job, at));
      faultsInARow = 0;
    } catch (error) {
      if (isCancellation(error)) throw error;
      const { kind, message } = faultOf(error);
      if (kind === 'credentials' || ++faultsInARow >= faultsBeforeStop) stopped ??= message;
      await step(routing, { summary: 'Record the error' }, (the) => the.recordMiningError(job, at, message));
    }
  }

  const lane = async () => {
    while (next < end && stopped === undefined) await mineOne(next++);
  };
  await Promise.all(Array.from({ length: input.concurrency }, lane));
  if (stopped === undefined && end < input.threads) await continueAsNew<typeof mine>({ ...input, from: end });
  return stopped;
}
