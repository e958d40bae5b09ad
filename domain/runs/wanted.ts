import { type AttemptId, attemptName } from '../orchestration/attempt-ref.js';
import type { Tally } from '../orchestration/contract.js';
import { groupBy } from '../report/group.js';
import type { Suite } from '../suite/suite.js';
import { type LedgerEntry, paidUsd } from './ledger.js';
import type { AttemptResult } from './result.js';
import { plannedAttempts, type RunRecord } from './run.js';
import { cellKey } from './timings.js';

export function numbers(from: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => from + index);
}

/** Every first attempt comes before any second, so that a run cut short is still balanced. */
export function mainAttempts({
  suite,
  cases,
  todo,
}: Pick<RunRecord, 'suite' | 'cases' | 'todo'>): AttemptId[] {
  if (todo) return todo.map(({ from: _, ...id }) => id);
  return numbers(1, suite.attempts).flatMap((attempt) =>
    cases.flatMap((entry) =>
      suite.variants.map((variant) => ({ case: entry.id, variant: variant.id, attempt })),
    ),
  );
}

/** More attempts wherever the suite's own both passed and failed, unless a rerun inherited them all. */
export function extraAttempts({ suite, todo = [] }: RunRecord, results: AttemptResult[]): AttemptId[] {
  const own = results.filter((result) => !result.extra);
  const listed = new Set(todo.map(attemptName));
  return [...groupBy(own, cellKey).values()]
    .filter((cell) => cell.some((result) => !result.inheritedFrom))
    .filter((cell) => ['pass', 'fail'].every((outcome) => cell.some((result) => result.outcome === outcome)))
    .flatMap(([first]) =>
      numbers(suite.attempts + 1, suite.extraAttempts).map((attempt) => ({
        case: first.case,
        variant: first.variant,
        attempt,
      })),
    )
    .filter((id) => !listed.has(attemptName(id)));
}

/** How many results the run will end with, as far as is known yet. */
export function expectedResults(run: RunRecord, results: AttemptResult[]): number {
  if (run.todo) return new Set([...run.todo, ...results].map(attemptName)).size;
  return plannedAttempts(run) + results.filter((result) => result.extra).length;
}

/** The suite less the variants whose agents this run never calls, which therefore need no keys. */
export function suiteToRun({ suite, todo }: RunRecord): Suite {
  if (!todo) return suite;
  const called = new Set(todo.filter(({ from }) => !from).map(({ variant }) => variant));
  return { ...suite, variants: suite.variants.filter(({ id }) => called.has(id)) };
}

export function tallyOf(results: AttemptResult[], planned: number, unfinished: LedgerEntry[] = []): Tally {
  const tally = {
    planned,
    pass: 0,
    fail: 0,
    error: 0,
    unscored: 0,
    usd: paidUsd([...results, ...unfinished]),
  };
  for (const { outcome } of results) tally[outcome]++;
  return tally;
}
