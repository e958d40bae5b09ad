/** Named scores in a report. */
import type { AttemptResult } from '../runs/result.js';
import type { Estimate } from '../statistics/estimate.js';
import { scoreEstimate } from '../statistics/scores.js';
import { groupBy } from './group.js';

export function scoreNamesIn(results: readonly Pick<AttemptResult, 'scores'>[]): string[] {
  return [...new Set(results.flatMap(({ scores = {} }) => Object.keys(scores)))].sort();
}

export function scoreOf({ scores = {} }: Pick<AttemptResult, 'scores'>, name: string): number | undefined {
  return Object.hasOwn(scores, name) ? scores[name] : undefined;
}

/** The attempts that count towards a score, by case. Extra attempts stay out, as they do of the rates. */
export function scoredByCase(results: readonly AttemptResult[], name: string): Map<string, AttemptResult[]> {
  const scored = results.filter((result) => !result.extra && scoreOf(result, name) !== undefined);
  return groupBy(scored, (result) => result.case);
}

export function valuesOf(results: readonly AttemptResult[], name: string): number[] {
  return results.flatMap((result) => scoreOf(result, name) ?? []);
}

/** Takes one variant's results. */
export function summariseScores(results: readonly AttemptResult[]): {
  scores: Record<string, Estimate>;
  scoreAttempts: Record<string, number>;
} {
  const named = scoreNamesIn(results.filter(({ extra }) => !extra)).map((name) => ({
    name,
    cases: [...scoredByCase(results, name).values()].map((own) => valuesOf(own, name)),
  }));
  return {
    scores: Object.fromEntries(named.map(({ name, cases }) => [name, scoreEstimate(cases)])),
    scoreAttempts: Object.fromEntries(named.map(({ name, cases }) => [name, cases.flat().length])),
  };
}
