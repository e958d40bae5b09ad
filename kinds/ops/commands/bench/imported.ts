import { groupBy } from '../../../../domain/report/group.js';
import type { AttemptResult } from '../../../../domain/runs/result.js';
import type { SuiteInput } from '../../../../domain/suite/suite.js';
import { noUsage } from '../../../../domain/trace/usage.js';
import { byContender } from './contenders.js';
import { outcomeOf, type ResultRow } from './row.js';

export const importCaveat =
  'Imported from k8s-ai-bench, which records no trace, time, tokens or cluster provider. An agent that exited non-zero counts as a failure, and a failed setup as an error.';

/** The rows for one task and variant become its attempts, in the order given. */
export function importedRun(
  rows: ResultRow[],
  finishedAt: string,
): { variants: SuiteInput['variants']; results: AttemptResult[]; attempts: number } {
  const contenders = [...byContender(rows)];
  const results = contenders.flatMap(([variant, own]) =>
    [...groupBy(own, ({ name }) => name).values()].flatMap((attempts) =>
      attempts.map((row, at) => ({ ...resultOf(row), variant, attempt: at + 1, finishedAt })),
    ),
  );
  const variants = contenders.map(([id, [row]]) => ({ id, agent: { bin: row?.agentID || 'kubectl-ai' } }));
  const attempts = Math.max(1, ...contenders.map(([, own]) => usualRows(own)));
  return { variants, results, attempts };
}

/**
 * The most rows that at least half of a variant's tasks have. A stray row beyond that still counts in the rates, but
 * does not set k or make every other task look unfinished.
 */
function usualRows(rows: ResultRow[]): number {
  const counts = [...groupBy(rows, ({ name }) => name).values()].map(({ length }) => length);
  return counts.sort((a, b) => a - b)[Math.floor(counts.length / 2)] ?? 1;
}

function resultOf(row: ResultRow): Omit<AttemptResult, 'variant' | 'attempt' | 'finishedAt'> {
  const [said] = (row.error || row.failures?.[0]?.message || '').split('\n');
  const reason = said?.slice(0, 500) || `k8s-ai-bench recorded ${row.result || 'no result'}`;
  return {
    ...{ format: 1, case: row.name, outcome: outcomeOf(row), reason, extra: false, caveats: [] },
    stop: row.result === 'error' ? { reason: 'crashed', detail: reason } : undefined,
    ...{ agent: { ...noUsage, usd: null }, judge: noUsage, toolCalls: 0, tries: 1, ms: 0, waitedMs: 0 },
  };
}
