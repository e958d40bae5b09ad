import {
  ActivityCancellationType,
  ActivityFailure,
  ApplicationFailure,
  isCancellation,
  proxyActivities,
  rootCause,
  sleep,
  TimeoutFailure,
} from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import { summaryText } from '../domain/orchestration/attempt-ref.js';
import type { Routing } from '../domain/orchestration/contract.js';
import { type FaultKind, isFaultKind, retryDelayMs } from '../domain/orchestration/faults.js';

export function faultOf(error: unknown): { kind: FaultKind; message: string } {
  const cause = error instanceof ActivityFailure ? error.cause : error;
  if (cause instanceof TimeoutFailure)
    return { kind: 'worker_lost', message: 'Its worker stopped answering' };
  const kind = cause instanceof ApplicationFailure && isFaultKind(cause.type) ? cause.type : 'infrastructure';
  return { kind, message: rootCause(error) ?? 'Unknown failure' };
}

/**
 * Runs an activity, retrying by the fault table. Temporal's own policy has a single count, under which
 * a worker's handover would use up the retries meant for real failures.
 */
export async function step<T, Steps = Activities>(
  routing: Routing,
  { summary, machine }: { summary: string; machine?: boolean },
  call: (activities: Steps) => Promise<T>,
): Promise<T> {
  const activities = proxyActivities<Activities>({
    summary: summaryText(summary),
    taskQueue: machine ? routing.machine : routing.main,
    // In effect no limit: the agent's budgets and the heartbeat timeout are what end a step.
    startToCloseTimeout: '30 days',
    heartbeatTimeout: routing.heartbeatMs,
    retry: { maximumAttempts: 1 },
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
  const faults: Partial<Record<FaultKind, number>> = {};
  for (;;) {
    try {
      return await call(activities as Steps);
    } catch (error) {
      if (isCancellation(error)) throw error;
      const { kind } = faultOf(error);
      faults[kind] = (faults[kind] ?? 0) + 1;
      const delay = retryDelayMs(kind, faults[kind]);
      if (delay === undefined) throw error;
      if (delay > 0) await sleep(delay, { summary: `Retry after a ${kind} fault` });
    }
  }
}
