/**
 * Intervals for named scores. The case is the unit, as it is for passes. Scores often sit at a ceiling, where a
 * plain t interval is far too narrow, so these add imagined values at the ends of the range that was seen.
 */
import { clamp, mean, sum } from './descriptive.js';
import { onTheseCases } from './difference.js';
import { type Estimate, meanEstimate, noEstimate } from './estimate.js';
import { type Paired, pairedTest } from './paired.js';
import { passRate, type Tally } from './pass-rate.js';

/** One case's scores under one variant: at least one. */
export type Values = readonly number[];

interface Range {
  least: number;
  width: number;
}

/** The mean of the cases' means. A score that is only ever 0 or 1 gets the pass rate's interval. */
export function scoreEstimate(cases: readonly Values[]): Estimate {
  const all = cases.flat();
  if (all.every((value) => value === 0 || value === 1))
    return passRate(cases.map((values) => ({ passes: sum(values), scored: values.length })));
  const means = cases.map(meanOf);
  const value = mean(means);
  if (value === null) return noEstimate;
  const { least, width } = rangeOf(all);
  const { low, high } = meanEstimate([...means, least, least + width]);
  const [floor, ceiling] = [least < 0 ? -Infinity : 0, least + width > 1 ? Infinity : 1];
  return { value, low: clamp(low ?? value, floor, value), high: clamp(high ?? value, value, ceiling) };
}

/** Candidate minus baseline, in the score's own units. The scores are scaled to lie from 0 to 1, and treated as passes are. */
export function scoreDifference(
  cases: readonly { baseline: Values; candidate: Values }[],
  z: number,
): Paired & { onTheseCases: Estimate } {
  const { least, width } = rangeOf(cases.flatMap(({ baseline, candidate }) => [...baseline, ...candidate]));
  const tallyOf = (values: Values): Tally => {
    const scaled = values.map((value) => (value - least) / width);
    return { passes: sum(scaled), scored: scaled.length, squares: sum(scaled.map((value) => value ** 2)) };
  };
  const unscaled = ({ value, low, high }: Estimate): Estimate =>
    value === null || low === null || high === null
      ? noEstimate
      : { value: value * width, low: low * width, high: high * width };
  const tallies = cases.map(({ baseline, candidate }) => ({
    baseline: tallyOf(baseline),
    candidate: tallyOf(candidate),
  }));
  const test = pairedTest(
    cases.map(({ baseline, candidate }) => (meanOf(candidate) - meanOf(baseline)) / width),
    1,
    z,
  );
  return { ...test, difference: unscaled(test.difference), onTheseCases: unscaled(onTheseCases(tallies, z)) };
}

export function meanOf(values: Values): number {
  return sum(values) / values.length;
}

/** Values that never vary show nothing of their scale, which is then taken to hold 0 and 1. */
function rangeOf(values: Values): Range {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  if (most - least > 1e-12 * Math.abs(most)) return { least, width: most - least };
  return { least: Math.min(least, 0), width: Math.max(most, 1) - Math.min(least, 0) };
}
