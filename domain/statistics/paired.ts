import { z } from 'zod';
import { sum, variance } from './descriptive.js';
import { onCasesLikeThese } from './difference.js';
import { binomialMass, levelOf, normalQuantile, zCritical, zRounded } from './distributions.js';
import { estimate } from './estimate.js';
import { signFlip, tolerance } from './sign-flip.js';

/** With n differing cases the least two-sided p-value is 2 / 2^n, which is under 0.05 from six on. */
export const fewestDiffering = 6;

/** The power that every forecast aims for. */
export const fourInFive = 0.8;

/** Two variants on the cases that both have a score for: candidate minus baseline. */
export const paired = z.object({
  cases: z.int(),
  difference: estimate.describe('On cases like these'),
  wins: z.int(),
  ties: z.int(),
  losses: z.int(),
  pValue: z.number().nullable().describe('Two-sided, by sign flips'),
  exact: z.boolean().describe('False where the p-value was sampled'),
  casesNeeded: z.int().nullable().describe('To detect a difference like this one four times in five'),
});

export type Paired = z.infer<typeof paired>;

/** Takes one difference per case. Each lies within `range` of zero, and so does the interval. */
export function pairedTest(differences: readonly number[], range = 1, z = zRounded): Paired {
  const difference = onCasesLikeThese(differences, z, range);
  const { value } = difference;
  const wins = differences.filter((difference) => difference > tolerance).length;
  const losses = differences.filter((difference) => difference < -tolerance).length;
  return {
    cases: differences.length,
    difference,
    wins,
    ties: differences.length - wins - losses,
    losses,
    ...(value === null ? { pValue: null, exact: true } : signFlip(differences)),
    casesNeeded: value ? casesNeeded(differences, value, wins + losses) : null,
  };
}

export function isSignificant(pValue: number | null, z = zCritical): boolean {
  return pValue !== null && pValue < levelOf(z);
}

/** Guenther's (1981) sample size for a paired t test, raised until six differing cases are likely too. */
function casesNeeded(differences: readonly number[], effect: number, differing: number): number {
  const spread = variance(differences) ?? 0;
  const byNoise = ((zCritical + normalQuantile(fourInFive)) ** 2 * spread) / effect ** 2 + zCritical ** 2 / 2;
  let cases = Math.max(Math.ceil(byNoise), fewestDiffering);
  while (
    differing < differences.length &&
    tooFewDiffer(cases, differing / differences.length) > 1 - fourInFive
  ) {
    cases += 1;
  }
  return cases;
}

function tooFewDiffer(cases: number, share: number): number {
  return sum(
    Array.from({ length: fewestDiffering }, (_, differing) => binomialMass(differing, cases, share)),
  );
}
