import { type AttemptId, attemptName } from '../orchestration/attempt-ref.js';
import type { Tally } from '../orchestration/contract.js';
import { summarise } from './make-result.js';
import type { AttemptResult } from './result.js';
import type { RunRecord } from './run.js';
import { cellKey, groupBy } from './timings.js';

const numbers = (from: number, count: number) => Array.from({ length: count }, (_, index) => from + index);

/** Every first attempt comes before any second, so that a run cut short is still balanced. */
export function mainAttempts({ suite, cases, extras }: RunRecord): AttemptId[] {
  const grid = numbers(1, suite.attempts).flatMap((attempt) =>
    cases.flatMap((entry) =>
      suite.variants.map((variant) => ({ case: entry.id, variant: variant.id, attempt })),
    ),
  );
  return [...grid, ...extras];
}

/** More attempts wherever the suite's own both passed and failed. */
export function extraAttempts({ suite, extras }: RunRecord, results: AttemptResult[]): AttemptId[] {
  const own = results.filter((result) => !result.extra);
  const listed = new Set(extras.map(attemptName));
  return [...groupBy(own, cellKey).values()]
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

export function tallyOf(results: AttemptResult[], planned: number): Tally {
  const tally = { planned, pass: 0, fail: 0, error: 0, unscored: 0, usd: 0 };
  for (const { outcome, usd } of results.map(summarise)) {
    tally[outcome]++;
    tally.usd += usd;
  }
  return tally;
}
