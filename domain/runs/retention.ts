import type { RunRecord } from './run.js';

export interface Retention {
  /** Runs that ended before this time may go. */
  before: string;
  /** When each run ended. One that has not is absent. */
  endedAt: ReadonlyMap<string, string>;
  /** Runs that campaigns compare with. */
  baselines: ReadonlySet<string>;
}

/** The runs to delete, each rerun before its parent. A rerun reads traces from its ancestors, so it keeps them. */
export function expiredRuns(runs: RunRecord[], { before, endedAt, baselines }: Retention): string[] {
  const parents = new Map(runs.map(({ id, parent }) => [id, parent?.runId]));
  const kept = new Set(
    runs.map(({ id }) => id).filter((id) => baselines.has(id) || (endedAt.get(id) ?? before) >= before),
  );
  for (const id of kept) kept.add(parents.get(id) ?? id);
  return runs
    .filter(({ id }) => !kept.has(id))
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt))
    .map(({ id }) => id);
}
