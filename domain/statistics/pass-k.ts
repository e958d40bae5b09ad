import { mean } from './descriptive.js';
import { type Estimate, noEstimate, wilson } from './estimate.js';
import { passRate, type Tally } from './pass-rate.js';

export interface PassK {
  /** The chance that at least one of k attempts passes (Chen et al. 2021). */
  passAtK: number | null;
  /** The chance that all k pass (Yao et al. 2024, tau-bench). */
  passHatK: number | null;
  /** Cases with fewer than k scored attempts, which say nothing unbiased about k. */
  leftOut: number;
}

export function passK(cases: readonly Tally[], k: number): PassK {
  const usable = cases.filter(({ scored }) => scored >= k);
  return {
    passAtK: mean(usable.map(({ passes, scored }) => 1 - allDrawnFrom(scored - passes, scored, k))),
    passHatK: mean(usable.map(({ passes, scored }) => allDrawnFrom(passes, scored, k))),
    leftOut: cases.length - usable.length,
  };
}

/**
 * The interval around a pass@k or pass^k. A case's value lies between 0 and 1, so it varies no more than a
 * coin with the same mean: Wilson's interval on the number of cases errs on the wide side.
 */
export function passKEstimate(cases: readonly Tally[], k: number, value: number | null): Estimate {
  if (k === 1) return passRate(cases);
  return value === null ? noEstimate : wilson(value, cases.filter(({ scored }) => scored >= k).length);
}

/** C(some, k) / C(all, k), as a product of ratios so that nothing overflows. */
function allDrawnFrom(some: number, all: number, k: number): number {
  if (some < k) return 0;
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= (some - drawn) / (all - drawn);
  return chance;
}
