import type { Routing } from './contract.js';

/** Temporal's default for a workflow task, and the most that it allows. */
const [leastMs, mostMs] = [10_000, 120_000];

/**
 * The task timeout of a workflow with a long history, on shared workers. One that takes the workflow over must first
 * replay it, which can outlast the default while sandboxes keep it busy, and Temporal then waits longer before each
 * new try. So it is waited for as long as any silent worker.
 */
export function replayTimeoutMs({ heartbeatMs }: Routing): number {
  return Math.min(Math.max(heartbeatMs, leastMs), mostMs);
}
