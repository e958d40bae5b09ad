import { z } from 'zod';
import { estimate, meanEstimate, noEstimate } from '../statistics/estimate.js';
import { fewestDiffering, isSignificant, type Paired, paired, pairedTest } from '../statistics/paired.js';
import type { Cell } from './cell.js';
import { formatInterval, formatNumber, formatPoints, formatPValue, plural } from './text.js';

/** What the data supports about the candidate. */
export const finding = z.enum(['better', 'worse', 'undecided']);

/** Candidate minus baseline, on the cases that both have a score for. */
export const pair = paired.extend({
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

export function pairOf(shared: readonly SharedCase[]): Pair {
  const change = (measure: keyof Cell['effort']) => {
    const changes = shared.map(({ baseline, candidate }) => {
      const [before, after] = [baseline.effort[measure], candidate.effort[measure]];
      return before === null || after === null ? null : after - before;
    });
    return changes.every((each) => each !== null) ? meanEstimate(changes) : noEstimate;
  };
  return {
    ...pairedTest(shared.map(({ difference }) => difference)),
    effort: { ms: change('ms'), totalTokens: change('totalTokens'), usd: change('usd') },
  };
}

export function findingOf({ difference }: Paired, pValue: number | null): Finding {
  if (!isSignificant(pValue)) return 'undecided';
  return (difference.value ?? 0) > 0 ? 'better' : 'worse';
}

/** What the data supports, in words. `pValue` is the pair's own, or that adjusted for other pairs. */
export function sentenceOf(test: Paired, pValue: number | null, baseline: string, candidate: string): string {
  const { cases, difference, wins, losses } = test;
  if (cases === 0) return `${candidate} and ${baseline} have no scored case in common.`;
  if (wins + losses === 0) return `${candidate} and ${baseline} scored the same on ${everyCase(cases)}.`;
  const interval = difference.low === null ? '' : ` ${formatInterval(difference, formatPoints)}`;
  const p = formatPValue(pValue).replace(/^<?/, (less) => `${less || '='} `);
  const figures = `${formatPoints(difference.value)} points${interval} on ${plural(cases, 'case')}, p ${p}`;
  const found = findingOf(test, pValue);
  if (found !== 'undecided') return `${candidate} is ${found} than ${baseline}: ${figures}.`;
  return [`${candidate} cannot be told apart from ${baseline}: ${figures}.`, ...whyUndecided(test)].join(' ');
}

function everyCase(cases: number): string {
  return cases === 1 ? 'their one shared case' : `all ${formatNumber(cases)} shared cases`;
}

function whyUndecided({ cases, wins, losses, pValue, casesNeeded }: Paired): string[] {
  if (isSignificant(pValue)) return ['Alone it would be significant, but not among this many pairs.'];
  const differing = plural(wins + losses, 'case differs', 'cases differ');
  return [
    wins + losses < fewestDiffering && `Only ${differing}, and fewer than six can never reach p < 0.05.`,
    casesNeeded !== null &&
      casesNeeded > cases &&
      `About ${plural(casesNeeded, 'case')} would detect a difference of this size.`,
  ].filter((remark) => remark !== false);
}
