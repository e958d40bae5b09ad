import { z } from 'zod';
import { variantNamed } from '../runs/lookup.js';
import { type AttemptResult, attemptResult, type Outcome } from '../runs/result.js';
import type { RunRecord } from '../runs/run.js';
import { shareOf } from '../statistics/pass-rate.js';
import type { Variant } from '../suite/variant.js';
import { effort, effortOf } from './effort.js';
import { groupBy } from './group.js';

/** Every scored attempt passed, some did, or none did. With extra attempts, most failing is broken too. */
export const stability = z.enum(['solid', 'flaky', 'broken']);

/** The suite's own attempts, by what became of them. Extra attempts are in none of these. */
export const counts = z.object({
  scored: z.int(),
  passes: z.int(),
  errors: z.int(),
  unscored: z.int(),
  missing: z.int().describe('Planned, but not made'),
});

/** One variant on one case. */
export const cell = counts.extend({
  variant: z.string(),
  rate: z.number().nullable(),
  stability: stability.nullable(),
  effort: effort.pick({ ms: true, totalTokens: true, usd: true }),
  attempts: z.array(
    attemptResult.pick({ attempt: true, outcome: true, extra: true, reason: true, ms: true }),
  ),
});

export type Stability = z.infer<typeof stability>;
export type Counts = z.infer<typeof counts>;
export type Cell = z.infer<typeof cell>;

/** One variant's cells by case id, in the run's order. Takes that variant's results. */
export function cellsOf(
  run: RunRecord,
  variantId: string,
  results: readonly AttemptResult[],
): Map<string, Cell> {
  const variant = variantNamed(run.suite, variantId);
  const byCase = groupBy(results, (result) => result.case);
  // An explanation tries a remedy only at the cases that it applies to.
  const started =
    run.fork && new Set(run.fork.starts.flatMap((start) => (start.variant === variantId ? start.case : [])));
  const plannedAt = (id: string) => (started && !started.has(id) ? 0 : run.suite.attempts);
  return new Map(run.cases.map(({ id }) => [id, cellOf(variant, byCase.get(id) ?? [], plannedAt(id))]));
}

export function addCounts(all: readonly Counts[]): Counts {
  const total = (key: keyof Counts) => all.reduce((count, each) => count + each[key], 0);
  return {
    scored: total('scored'),
    passes: total('passes'),
    errors: total('errors'),
    unscored: total('unscored'),
    missing: total('missing'),
  };
}

function cellOf(variant: Variant, results: AttemptResult[], planned: number): Cell {
  const own = results.filter((result) => !result.extra);
  const count = (outcome: Outcome) => own.filter((result) => result.outcome === outcome).length;
  const tally = { scored: count('pass') + count('fail'), passes: count('pass') };
  const { ms, totalTokens, usd } = effortOf(variant, own);
  return {
    variant: variant.id,
    ...tally,
    errors: count('error'),
    unscored: count('unscored'),
    missing: Math.max(planned - own.length, 0),
    rate: shareOf(tally),
    stability: stabilityOf(results),
    effort: { ms, totalTokens, usd },
    attempts: results
      .map(({ attempt, outcome, extra, reason, ms }) => ({ attempt, outcome, extra, reason, ms }))
      .sort((a, b) => a.attempt - b.attempt),
  };
}

function stabilityOf(results: AttemptResult[]): Stability | null {
  const scored = results.filter(({ outcome }) => outcome === 'pass' || outcome === 'fail');
  const passes = scored.filter(({ outcome }) => outcome === 'pass').length;
  if (scored.length === 0) return null;
  if (passes === scored.length) return 'solid';
  const isSettled = scored.some(({ extra }) => extra) && passes < scored.length / 2;
  return passes === 0 || isSettled ? 'broken' : 'flaky';
}
