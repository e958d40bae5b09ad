/** Rubric scores over a run. As with pass rates, the case is the unit. */
import { z } from 'zod';
import { groupBy } from '../../../domain/report/group.js';
import { finding, findingOf } from '../../../domain/report/pair.js';
import { clamp, mean } from '../../../domain/statistics/descriptive.js';
import { type Estimate, estimate, meanEstimate } from '../../../domain/statistics/estimate.js';
import { holm } from '../../../domain/statistics/holm.js';
import { paired, pairedTest } from '../../../domain/statistics/paired.js';
import { agreement, agreementOf } from '../schema/rubric/agreement.js';
import { judgedDimensions } from '../schema/rubric/judged.js';
import { type Dimension, dimension } from '../schema/settings.js';
import type { Graded, GradedVariant } from './graded.js';

const topLevel = 4;

export const rubricMeans = z.record(dimension, estimate);

export const rubricPair = z.object({
  baseline: z.string(),
  candidate: z.string(),
  dimensions: rubricMeans.describe('Candidate minus baseline'),
  overall: paired.describe("Of each case's mean difference over the dimensions that both have a score for"),
  adjustedPValue: z.number().nullable(),
  finding,
});

export const judgeAgreement = agreement.extend({ dimension });

export type RubricPair = z.infer<typeof rubricPair>;

type Levels = Record<Dimension, number | null>;

function byDimension<T>(value: (name: Dimension) => T): Record<Dimension, T> {
  return Object.fromEntries(dimension.options.map((name) => [name, value(name)])) as Record<Dimension, T>;
}

function levelsByCase(attempts: Graded[]): Map<string, Levels> {
  const levels = (own: Graded[]) =>
    byDimension((name) =>
      mean(own.map(({ rubric }) => rubric[name]?.level).filter((level) => level !== undefined)),
    );
  return new Map([...groupBy(attempts, (attempt) => attempt.case)].map(([id, own]) => [id, levels(own)]));
}

function estimates(cases: Levels[], least: number): Record<Dimension, Estimate> {
  const possible = (end: number | null) => (end === null ? null : clamp(end, least, topLevel));
  return byDimension((name) => {
    const { value, low, high } = meanEstimate(
      cases.map((levels) => levels[name]).filter((level) => level !== null),
    );
    return { value, low: possible(low), high: possible(high) };
  });
}

export function rubricMeansOf(attempts: Graded[]): Record<Dimension, Estimate> {
  return estimates([...levelsByCase(attempts).values()], 0);
}

export function rubricPairs(variants: GradedVariant[]): RubricPair[] {
  const columns = variants.map(({ id, attempts }) => ({ id, cases: levelsByCase(attempts) }));
  const pairs = columns.flatMap((baseline, at) =>
    columns.slice(at + 1).flatMap((candidate) => {
      const differences = [...baseline.cases].map(([id, before]) => minus(candidate.cases.get(id), before));
      const overall = differences
        .map((each) => mean(Object.values(each).filter((one) => one !== null)))
        .filter((one) => one !== null);
      if (overall.length === 0) return [];
      const dimensions = estimates(differences, -topLevel);
      return [
        {
          baseline: baseline.id,
          candidate: candidate.id,
          dimensions,
          overall: pairedTest(overall, topLevel),
        },
      ];
    }),
  );
  const adjusted = holm(pairs.map(({ overall }) => overall.pValue));
  return pairs.map((pair, at) => {
    const adjustedPValue = adjusted[at] ?? null;
    return { ...pair, adjustedPValue, finding: findingOf(pair.overall, adjustedPValue) };
  });
}

function minus(after: Levels | undefined, before: Levels): Levels {
  return byDimension((name) => {
    const [a, b] = [after?.[name] ?? null, before[name]];
    return a === null || b === null ? null : a - b;
  });
}

/** Empty unless some attempt had two judges. */
export function judgeAgreementOf(attempts: Graded[]): z.infer<typeof judgeAgreement>[] {
  const judged = attempts.filter(({ rubric }) => judgedDimensions.some((name) => rubric[name]?.votes));
  return judgedDimensions
    .map((name) => ({
      dimension: name,
      ...agreementOf(judged.map(({ rubric }) => rubric[name]?.votes?.map(({ level }) => level) ?? [])),
    }))
    .filter((each) => each.attempts > 0);
}
