import { isCancellation } from '@temporalio/workflow';
import type { BatchInput, BatchSummary } from '../domain/orchestration/contract.js';
import { step } from './steps.js';

/** Short attempts, made by one activity. After a fault it starts over, and the store says which are done. */
export async function batch(input: BatchInput): Promise<BatchSummary> {
  const summary = `Make up to ${input.attempts.length} short attempts`;
  try {
    return await step(input.routing, { summary }, (activities) => activities.runBatch(input));
  } catch (error) {
    if (isCancellation(error)) throw error;
    // One attempt's fault must not be the others', so each gets a workflow and retries of its own.
    return { made: [], rest: input.attempts.map((attempt) => ({ ...attempt, short: false })) };
  }
}
