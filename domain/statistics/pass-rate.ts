import { clamp, mean, sum, variance } from './descriptive.js';
import { tCritical, zCritical } from './distributions.js';
import { type Estimate, noEstimate, wilson } from './estimate.js';

/** One case's attempts under one variant. */
export interface Tally {
  passes: number;
  scored: number;
  /** Where an attempt may be worth part of a pass: the sum of the squares of those parts. */
  squares?: number;
}

export function shareOf({ passes, scored }: Tally): number | null {
  return scored === 0 ? null : passes / scored;
}

/**
 * The mean of the cases' shares of passes. Attempts at one case are alike, so Wilson's interval gets the
 * effective sample size of Korn and Graubard (1998), held between the number of cases and of attempts.
 */
export function passRate(cases: readonly Tally[]): Estimate {
  const shares = cases.map(shareOf).filter((share) => share !== null);
  const rate = mean(shares);
  if (rate === null) return noEstimate;
  const spread = variance(shares);
  if (!spread) return wilson(rate, shares.length);
  const independent = (rate * (1 - rate)) / (spread / shares.length);
  const effective = independent * (zCritical / tCritical(shares.length - 1)) ** 2;
  return wilson(rate, clamp(effective, shares.length, sum(cases.map((tally) => tally.scored))));
}

/** The pass rate had every attempt that was left out failed, and had every one passed. */
export function rateBounds(cases: readonly (Tally & { leftOut: number })[]): {
  allFailed: number | null;
  allPassed: number | null;
} {
  const made = cases.filter(({ scored, leftOut }) => scored + leftOut > 0);
  return {
    allFailed: mean(made.map(({ passes, scored, leftOut }) => passes / (scored + leftOut))),
    allPassed: mean(made.map(({ passes, scored, leftOut }) => (passes + leftOut) / (scored + leftOut))),
  };
}
