/**
 * Intervals for candidate minus baseline. Most cases tie, so a t interval on the differences is often too
 * narrow or has no width. These add an imagined win and an imagined loss, as Agresti and Min (2005) do for
 * paired proportions.
 */
import { clamp, sum } from './descriptive.js';
import { zRounded } from './distributions.js';
import { type Estimate, noEstimate } from './estimate.js';
import type { Tally } from './pass-rate.js';
import { tolerance } from './sign-flip.js';

/** One case that both sides have a score for. */
export interface CasePair {
  baseline: Tally;
  candidate: Tally;
}

export type Verdict = 'pass' | 'regression' | 'inconclusive';

/** Allows for the luck of the attempts, and for which cases were chosen. Each difference lies within `range` of 0. */
export function onCasesLikeThese(differences: readonly number[], z = zRounded, range = 1): Estimate {
  const spread = (centre: number) => sum(differences.map((difference) => (difference - centre) ** 2));
  return padded(differences, 1, spread, z, range);
}

/** The same, where cases count unequally. The imagined win and loss each weigh as much as an average case. */
export function onWeightedCases(cases: readonly { difference: number; weight: number }[]): Estimate {
  const usual = sum(cases.map(({ weight }) => weight)) / cases.length;
  const weighted = (centre: number) =>
    cases.map(({ difference, weight }) => ((difference - centre) * weight) / usual);
  return padded(weighted(0), 1, (centre) => sum(weighted(centre).map((each) => each ** 2)), zRounded, 1);
}

/**
 * Allows for the luck of the attempts alone. The imagined win and loss are each one attempt of the side that
 * made fewer: a mean over both sides lets a candidate pass on a few lucky attempts against a well-tried baseline.
 */
export function onTheseCases(cases: readonly CasePair[], z = zRounded): Estimate {
  const attemptOf = (side: keyof CasePair) => sum(cases.map((pair) => 1 / pair[side].scored)) / cases.length;
  const spread = (centre: number) => sum(cases.map((pair) => luckOf(pair, centre)));
  return padded(
    cases.map(differenceOf),
    Math.max(attemptOf('baseline'), attemptOf('candidate')),
    spread,
    z,
    1,
  );
}

/** What the gate makes of the interval on these cases. */
export function verdictOf({ low, high }: Pick<Estimate, 'low' | 'high'>, margin: number): Verdict {
  if (low === null || high === null) return 'inconclusive';
  if (high < 0) return 'regression';
  return low > -margin ? 'pass' : 'inconclusive';
}

export function differenceOf({ baseline, candidate }: CasePair): number {
  return candidate.passes / candidate.scored - baseline.passes / baseline.scored;
}

/** The variance of one case's difference. One attempt cannot show it, so all of the difference counts as luck. */
export function luckOf(pair: CasePair, centre: number): number {
  const { baseline, candidate } = pair;
  if (baseline.scored === 1 || candidate.scored === 1) return (differenceOf(pair) - centre) ** 2;
  return varianceOfShare(baseline) + varianceOfShare(candidate);
}

/** Unbiased. It needs two attempts. */
export function varianceOfShare({ passes, scored, squares }: Tally): number {
  const share = passes / scored;
  return (
    (squares === undefined ? share * (1 - share) : Math.max(squares / scored - share ** 2, 0)) / (scored - 1)
  );
}

/** `weight` is the size of the imagined win and loss. */
function padded(
  differences: readonly number[],
  weight: number,
  spread: (centre: number) => number,
  z: number,
  range: number,
): Estimate {
  if (differences.length === 0) return noEstimate;
  const exact = sum(differences);
  const total = Math.abs(exact) <= tolerance ? 0 : exact;
  const size = differences.length + 2 * weight;
  const [value, centre] = [total / differences.length, total / size];
  const reach = (z * Math.sqrt(2 * weight ** 2 * (1 + centre ** 2) + spread(centre))) / size;
  return { value, low: clamp(centre - reach, -range, value), high: clamp(centre + reach, value, range) };
}
