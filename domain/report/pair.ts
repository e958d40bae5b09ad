import { z } from 'zod';
import { onTheseCases } from '../statistics/difference.js';
import { type Estimate, estimate, meanEstimate } from '../statistics/estimate.js';
import { increaseOf } from '../statistics/increase.js';
import { criticalValue } from '../statistics/looks.js';
import { fewestDiffering, isSignificant, type Paired, paired, pairedTest } from '../statistics/paired.js';
import type { Cell } from './cell.js';
import { formatInterval, formatNumber, formatPoints, formatPValue, plural, unitsOf } from './text.js';

/** What the data supports about the candidate. */
export const finding = z.enum(['better', 'worse', 'undecided']);

/** Candidate minus baseline, on the cases that both have a score for. */
export const pair = paired.extend({
  onTheseCases: z
    .object({ low: z.number().nullable(), high: z.number().nullable(), finding })
    .describe('The interval of the difference where only the luck of the attempts is uncertain'),
  looks: z.int().describe('Above 1, a run could stop early, and the intervals are wider to allow for it'),
  increase: z
    .object({ ms: estimate, usd: estimate })
    .describe('How much slower and dearer an attempt is: 0.2 is a fifth more'),
  effort: z
    .object({ ms: estimate, totalTokens: estimate, usd: estimate })
    .describe('The differences per attempt, paired in the same way'),
});

export type Finding = z.infer<typeof finding>;
export type Pair = z.infer<typeof pair>;

export interface SharedCase {
  id: string;
  baseline: Cell;
  candidate: Cell;
  difference: number;
}

export function sharedCases(baselines: Map<string, Cell>, candidates: Map<string, Cell>): SharedCase[] {
  const shared: SharedCase[] = [];
  for (const [id, baseline] of baselines) {
    const candidate = candidates.get(id);
    if (!candidate || candidate.rate === null || baseline.rate === null) continue;
    shared.push({ id, baseline, candidate, difference: candidate.rate - baseline.rate });
  }
  return shared;
}

export function pairOf(shared: readonly SharedCase[], looks = 1): Pair {
  const z = criticalValue(looks);
  /** Empty unless every case has the measure on both sides. */
  const used = (measure: keyof Cell['effort']) => {
    const known = shared.flatMap(({ baseline, candidate }) => {
      const [before, after] = [baseline.effort[measure], candidate.effort[measure]];
      return before === null || after === null ? [] : [[before, after] as const];
    });
    return known.length === shared.length ? known : [];
  };
  const [ms, totalTokens, usd] = [used('ms'), used('totalTokens'), used('usd')];
  const change = (cases: typeof ms) => meanEstimate(cases.map(([before, after]) => after - before));
  const { low, high } = onTheseCases(shared, z);
  return {
    ...pairedTest(
      shared.map(({ difference }) => difference),
      1,
      z,
    ),
    onTheseCases: { low, high, finding: findingOnTheseCases({ low, high }) },
    looks,
    increase: { ms: increaseOf(ms, z), usd: increaseOf(usd, z) },
    effort: { ms: change(ms), totalTokens: change(totalTokens), usd: change(usd) },
  };
}

export function findingOnTheseCases({ low, high }: Pick<Estimate, 'low' | 'high'>): Finding {
  return (low ?? 0) > 0 ? 'better' : (high ?? 0) < 0 ? 'worse' : 'undecided';
}

type Tested = Paired & { looks?: number };

/** On cases like these. `pValue` is the pair's own, or that adjusted for other pairs. */
export function findingOf({ difference, looks = 1 }: Tested, pValue: number | null): Finding {
  if (!isSignificant(pValue, criticalValue(looks))) return 'undecided';
  return (difference.value ?? 0) > 0 ? 'better' : 'worse';
}

/** Answers both questions in words, that on these cases first. */
export function summaryOf(
  test: Pair & { score?: string },
  pValue: number | null,
  baseline: string,
  candidate: string,
): string {
  const { cases, difference, onTheseCases } = test;
  if (cases === 0) return sentenceOf(test, pValue, baseline, candidate);
  const these = cases === 1 ? 'this case' : `these ${formatNumber(cases)} cases`;
  const { name, format } = unitsOf(test);
  const points = `${format(difference.value)} ${name} ${formatInterval(onTheseCases, format)}`;
  const found = findingOf(test, pValue);
  const alone = findingOf(test, test.pValue);
  const doubt =
    alone === 'undecided' ? 'they cannot be told apart' : `it looks ${alone}, but that is not certain`;
  const beyond = found === 'undecided' ? doubt : `it is ${found}`;
  return [
    `${candidate} ${relation(onTheseCases.finding)} ${baseline} on ${these}: ${points}.`,
    `On cases like these, ${beyond}: ${formatInterval(difference, format)}, ${pText(pValue)}.`,
    ...(found === 'undecided' ? whyUndecided(test) : []),
  ].join(' ');
}

/** Answers only the question on cases like these. */
export function sentenceOf(test: Paired, pValue: number | null, baseline: string, candidate: string): string {
  const { cases, difference } = test;
  if (cases === 0) return `${candidate} and ${baseline} have no scored case in common.`;
  const found = findingOf(test, pValue);
  const points = `${formatPoints(difference.value)} points ${formatInterval(difference, formatPoints)}`;
  return [
    `On cases like these, ${candidate} ${relation(found)} ${baseline}: ${points} on ${plural(cases, 'case')}, ${pText(pValue)}.`,
    ...(found === 'undecided' ? whyUndecided(test) : []),
  ].join(' ');
}

function relation(found: Finding): string {
  return found === 'undecided' ? 'cannot be told apart from' : `is ${found} than`;
}

export function pText(pValue: number | null): string {
  return `p ${formatPValue(pValue).replace(/^<?/, (less) => `${less || '='} `)}`;
}

function whyUndecided({ cases, wins, losses, pValue, casesNeeded, looks = 1 }: Tested): string[] {
  if (wins + losses === 0) return ['They scored the same on every case.'];
  if (isSignificant(pValue, criticalValue(looks))) {
    return ['Alone it would be significant, but not among this many pairs.'];
  }
  if (isSignificant(pValue)) return ['That would be significant, but not in a run that could stop early.'];
  const differing = plural(wins + losses, 'case differs', 'cases differ');
  return [
    wins + losses < fewestDiffering && `Only ${differing}, and fewer than six can never reach p < 0.05.`,
    casesNeeded !== null &&
      casesNeeded > cases &&
      `About ${plural(casesNeeded, 'case')} would detect a difference of this size.`,
  ].filter((remark) => remark !== false);
}
