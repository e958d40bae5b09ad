import { z } from 'zod';
import { agentName, agentOf } from '../agents/agents.js';
import { hostsOf } from '../agents/outside.js';
import type { AttemptResult } from '../runs/result.js';
import type { RunRecord } from '../runs/run.js';
import { estimate } from '../statistics/estimate.js';
import { type PassK, passK, passKEstimate } from '../statistics/pass-k.js';
import { passRate, rateBounds } from '../statistics/pass-rate.js';
import type { Variant } from '../suite/variant.js';
import { modelNamesOf, rolesOf } from '../suite/variant-models.js';
import { addCounts, type Cell, counts, type Stability, stability } from './cell.js';
import { effort, effortOf } from './effort.js';
import { leftOutGroup, leftOutGroups, stopGroup, stopGroups } from './reasons.js';
import { summariseScores } from './scores.js';
import { bill, billOf, spend, spendOf } from './spend.js';

const rate = z.number().nullable();

export const variantSummary = z.object({
  id: z.string(),
  agent: z.string(),
  model: z.string().nullable(),
  models: z
    .array(bill.extend({ name: z.string(), model: z.string() }))
    .optional()
    .describe("For a variant with `models`: its agent's bill for each, by the name that the agent asks for"),
  hosts: z
    .array(z.string())
    .optional()
    .describe('The hosts that its agent could reach, where there were any'),
  retriever: z
    .string()
    .optional()
    .describe("What stood behind search_code, where it was not Retrial's index"),
  baseline: z.boolean().describe('A yardstick that uses no model'),
  cases: z.int().describe('Those with a scored attempt, which the rate is the mean of'),
  ...counts.shape,
  extra: z.int().describe('Attempts that count in stability and spend, and in no rate'),
  passRate: estimate,
  bounds: z
    .object({ allFailed: rate, allPassed: rate })
    .describe('The rate had the errors and unscored attempts all failed, or all passed'),
  partial: z
    .object({
      allFailed: rate,
      allPassed: rate,
      mayBeBiased: z
        .boolean()
        .describe('The attempts were not made in an order that keeps a part a fair sample'),
    })
    .nullable()
    .describe('Set where attempts were not made: the rate had all those with no score failed, or passed'),
  passAtK: z.record(z.string(), rate),
  passHatK: z.record(z.string(), rate),
  passAtKInterval: z.record(z.string(), estimate),
  passHatKInterval: z.record(z.string(), estimate),
  leftOutOfK: z.record(z.string(), z.int()).describe("The run's cases with fewer than k scored attempts"),
  scores: z.record(z.string(), estimate).describe("Each named score: the mean of the cases' means"),
  scoreAttempts: z.record(z.string(), z.int()).describe('The attempts that have each score'),
  stability: z.record(stability, z.int()),
  leftOut: z.array(leftOutGroup),
  stops: z.array(stopGroup),
  effort,
  spend,
});

export type VariantSummary = z.infer<typeof variantSummary>;

/** Takes that variant's cells and results. */
export function summariseVariant(
  run: RunRecord,
  variant: Variant,
  cells: readonly Cell[],
  results: readonly AttemptResult[],
): VariantSummary {
  const { suite } = run;
  const own = results.filter((result) => !result.extra);
  const byK = Array.from({ length: suite.attempts }, (_, index) => passK(cells, index + 1));
  const keyedByK = <Key extends keyof PassK>(key: Key) =>
    Object.fromEntries(byK.map((figures, index) => [index + 1, figures[key]]));
  const intervals = (key: 'passAtK' | 'passHatK') =>
    Object.fromEntries(
      byK.map((figures, index) => [index + 1, passKEstimate(cells, index + 1, figures[key])]),
    );
  const casesThatAre = (kind: Stability) => cells.filter((cell) => cell.stability === kind).length;
  const agent = agentName(variant.agent);
  const hosts = hostsOf(variant);
  return {
    id: variant.id,
    agent,
    model:
      [...new Set(modelNamesOf(variant).flatMap((name) => suite.models[name]?.model ?? []))].join(' + ') ||
      null,
    models:
      variant.models &&
      rolesOf(variant).map(({ askedAs, name }) => ({
        name: askedAs,
        model: suite.models[name]?.model ?? name,
        ...billOf(results.flatMap(({ byModel }) => byModel?.[askedAs] ?? [])),
      })),
    hosts: hosts.length > 0 ? hosts : undefined,
    retriever: variant.search?.url,
    baseline: Boolean(agentOf(variant).modelFree),
    cases: cells.filter((cell) => cell.scored > 0).length,
    ...addCounts(cells),
    extra: results.length - own.length,
    passRate: passRate(cells),
    bounds: rateBounds(
      cells.map(({ passes, scored, errors, unscored }) => ({ passes, scored, leftOut: errors + unscored })),
    ),
    partial: partialOf(run, cells),
    passAtK: keyedByK('passAtK'),
    passHatK: keyedByK('passHatK'),
    passAtKInterval: intervals('passAtK'),
    passHatKInterval: intervals('passHatK'),
    leftOutOfK: keyedByK('leftOut'),
    ...summariseScores(own),
    stability: { solid: casesThatAre('solid'), flaky: casesThatAre('flaky'), broken: casesThatAre('broken') },
    leftOut: leftOutGroups(own),
    stops: stopGroups(own),
    effort: effortOf(variant, own),
    spend: spendOf(results),
  };
}

function partialOf(run: RunRecord, cells: readonly Cell[]): VariantSummary['partial'] {
  if (cells.every(({ missing }) => missing === 0)) return null;
  const tallies = cells.map((cell) => ({ ...cell, leftOut: cell.errors + cell.unscored + cell.missing }));
  return { ...rateBounds(tallies), mayBeBiased: run.order !== 'fair' };
}
