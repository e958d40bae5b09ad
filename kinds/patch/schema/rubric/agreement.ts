import { z } from 'zod';
import { mean, sum } from '../../../../domain/statistics/descriptive.js';

export const agreement = z.object({
  /** Attempts that two or more judges scored. */
  attempts: z.int(),
  /** Shares of the pairs of judges. */
  exact: z.number().nullable(),
  withinOne: z.number().nullable(),
  /** Krippendorff's alpha: 1 is perfect and 0 is chance. Null when all levels are the same. */
  alpha: z.number().nullable(),
});

/**
 * Each row holds the judges' levels for one attempt, and may lack some. Alpha uses the interval
 * metric of Krippendorff, "Computing Krippendorff's Alpha-Reliability" (2011).
 */
export function agreementOf(rows: readonly number[][]): z.infer<typeof agreement> {
  const shared = rows.filter((levels) => levels.length > 1);
  const gaps = shared.flatMap((levels) =>
    levels.flatMap((a, at) => levels.slice(at + 1).map((b) => Math.abs(a - b))),
  );
  const expected = disagreement(shared.flat());
  return {
    attempts: shared.length,
    exact: mean(gaps.map((gap) => Number(gap === 0))),
    withinOne: mean(gaps.map((gap) => Number(gap <= 1))),
    alpha: expected > 0 ? 1 - sum(shared.map(disagreement)) / expected : null,
  };
}

/** The squared differences of all pairs, over one less than the count. */
function disagreement(levels: number[]): number {
  const squares = sum(levels.map((level) => level ** 2));
  return (levels.length * squares - sum(levels) ** 2) / (levels.length - 1);
}
