import { ApplicationFailure, isCancellation, upsertSearchAttributes } from '@temporalio/workflow';
import type { AttemptInput, AttemptSummary } from '../domain/orchestration/contract.js';
import { searchAttribute } from '../domain/orchestration/search-attributes.js';
import { faultOf, step } from './steps.js';

/** One variant's go at one case. It ends with a result in the store, if only an `error`. */
export async function attempt(input: AttemptInput): Promise<AttemptSummary> {
  const summary = await work(input).catch((error: unknown) => recordError(input, error));
  upsertSearchAttributes([searchAttribute('outcome', summary.outcome)]);
  return summary;
}

async function work({ ref, routing, machine, unprepared }: AttemptInput): Promise<AttemptSummary> {
  if (unprepared) throw ApplicationFailure.create({ type: 'permanent', message: unprepared });
  await step(routing, { summary: 'Run the agent', machine }, (activities) => activities.runAttempt(ref));
  await step(routing, { summary: 'Capture the trace' }, (activities) => activities.captureTrace(ref));
  return step(routing, { summary: 'Grade', machine }, (activities) => activities.grade(ref));
}

async function recordError({ ref, routing }: AttemptInput, error: unknown): Promise<AttemptSummary> {
  if (isCancellation(error)) throw error;
  const fault = faultOf(error);
  const summary = await step(routing, { summary: 'Record the error' }, (activities) =>
    activities.recordError(ref, fault.message),
  );
  return summary.outcome === 'error' ? { ...summary, fault } : summary;
}
