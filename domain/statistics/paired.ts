import { z } from 'zod';
import { clamp, sum, variance } from './descriptive.js';
import { alpha, binomialMass, normalQuantile, zCritical } from './distributions.js';
import { estimate, meanEstimate } from './estimate.js';
import { signFlip, tolerance } from './sign-flip.js';

/** With n differing cases the least two-sided p-value is 2 / 2^n, which is under 0.05 from six on. */
export const fewestDiffering = 6;

const power = 0.8;

/** Two variants on the cases that both have a score for: candidate minus baseline. */
export const paired = z.object({
  cases: z.int(),
  difference: estimate,
  wins: z.int(),
  ties: z.int(),
  losses: z.int(),
  pValue: z.number().nullable().describe('Two-sided, by sign flips'),
  exact: z.boolean().describe('False where the p-value was sampled'),
  casesNeeded: z.int().nullable().describe('To detect a difference like this one four times in five'),
});

export type Paired = z.infer<typeof paired>;

/** Takes one difference per case. Each lies within `range` of zero, and so does the interval. */
export function pairedTest(differences: readonly number[], range = 1): Paired {
  const { value, low, high } = meanEstimate(differences);
  const possible = (end: number | null) => (end === null ? null : clamp(end, -range, range));
  const wins = differences.filter((difference) => difference > tolerance).length;
  const losses = differences.filter((difference) => difference < -tolerance).length;
  const level = value !== null && Math.abs(sum(differences)) <= tolerance;
  return {
    cases: differences.length,
    difference: { value: level ? 0 : value, low: possible(low), high: possible(high) },
    wins,
    ties: differences.length - wins - losses,
    losses,
    ...(value === null ? { pValue: null, exact: true } : signFlip(differences)),
    casesNeeded: value === null || level ? null : casesNeeded(differences, value, wins + losses),
  };
}

export function isSignificant(pValue: number | null): boolean {
  return pValue !== null && pValue < alpha;
}

/** Guenther's (1981) sample size for a paired t test, raised until six differing cases are likely too. */
function casesNeeded(differences: readonly number[], effect: number, differing: number): number {
  const spread = variance(differences) ?? 0;
  const byNoise = ((zCritical + normalQuantile(power)) ** 2 * spread) / effect ** 2 + zCritical ** 2 / 2;
  let cases = Math.max(Math.ceil(byNoise), fewestDiffering);
  while (differing < differences.length && tooFewDiffer(cases, differing / differences.length) > 1 - power) {
    cases += 1;
  }
  return cases;
}

function tooFewDiffer(cases: number, share: number): number {
  return sum(
    Array.from({ length: fewestDiffering }, (_, differing) => binomialMass(differing, cases, share)),
  );
}
