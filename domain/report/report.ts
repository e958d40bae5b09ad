import { z } from 'zod';
import { forkResult, forkResultOf } from '../forks/fork-result.js';
import { sparedAfter } from '../runs/looks.js';
import type { AttemptResult } from '../runs/result.js';
import {
  caseEntry,
  plannedAttempts,
  type RunEnding,
  type RunRecord,
  runEnding,
  runRecord,
} from '../runs/run.js';
import { type Decision, decision } from '../runs/until-decided.js';
import { sum } from '../statistics/descriptive.js';
import { sandboxName } from '../suite/sandbox.js';
import { analyse, analysesSchema } from './analyses.js';
import { caveatsOf } from './caveats.js';
import { addCounts, cell } from './cell.js';
import { labelsOf, type Selection, selectWhere, splitBy, valuesOf } from './selection.js';
import { spend, spendOf } from './spend.js';
import { standings, standingsOf } from './standings.js';
import type { VariantSummary } from './variant-summary.js';

/** The cases that share one value of a label. The value is null for those that lack the label. */
const slice = z.object({
  label: z.string(),
  value: z.string().nullable(),
  cases: z.int(),
  ...standings.shape,
  analyses: analysesSchema,
});

/** Every figure that any view of a run shows, so that no view computes one. Undefined figures are null. */
export const report = z.object({
  format: z.literal(1),
  runId: z.string(),
  suite: z.string(),
  ...runRecord.pick({ createdAt: true, importedFrom: true, parent: true, campaign: true }).shape,
  sandbox: z.string(),
  attempts: z.int().describe('Per case and variant'),
  progress: z.object({
    planned: z.int(),
    missing: z.int().describe('Above 0, the run is unfinished and every figure may move'),
    ending: runEnding.pick({ state: true, reason: true }).nullable(),
  }),
  decision: decision
    .extend({
      spared: z.int().describe('Attempts that stopping early left unmade. They do not count as missing'),
      savedUsd: z.number().nullable().describe('What they would have cost, going by those that were made'),
    })
    .nullable()
    .describe(
      'Of a finished run that was to stop once decided. It is about all its cases, whatever `where` says',
    ),
  fork: forkResult.optional().describe('Of a run that `retrial fork` made'),
  where: z.record(z.string(), z.string()).describe('The labels that the cases were chosen by'),
  labels: z.array(z.object({ name: z.string(), values: z.array(z.string()) })).describe('Of the whole run'),
  caveats: z.array(z.string()),
  ...standings.shape,
  spend,
  slices: z.array(slice),
  cases: z.array(
    caseEntry.omit({ blob: true }).extend({ cells: z.array(cell).describe('One for each variant') }),
  ),
  analyses: analysesSchema,
});

export type Slice = z.infer<typeof slice>;
export type Report = z.infer<typeof report>;

export interface ReportView {
  /** Labels to slice by, each on its own. */
  by?: string[];
  /** Report only on the cases that have these labels' values. */
  where?: Record<string, string>;
  /** False leaves the analyses empty. On a large run they take longer than all the rest. */
  analyses?: boolean;
}

export function buildReport(
  whole: RunRecord,
  allResults: AttemptResult[],
  {
    by = [],
    where = {},
    analyses = true,
    ending,
    unfinished: allUnfinished,
  }: ReportView & Pick<Selection, 'unfinished'> & { ending?: RunEnding } = {},
): Report {
  for (const label of by) valuesOf(whole, label);
  const {
    run,
    results,
    unfinished = [],
  } = selectWhere({ run: whole, results: allResults, unfinished: allUnfinished }, where);
  const { standings, columns } = standingsOf(run, results);
  const stopped = ending?.decision ? withSaving(run, ending.decision, standings.variants) : null;
  return {
    format: 1,
    runId: run.id,
    suite: run.suite.name,
    createdAt: run.createdAt,
    importedFrom: run.importedFrom,
    parent: run.parent,
    campaign: run.campaign,
    sandbox: sandboxName(run.suite.sandbox),
    attempts: run.suite.attempts,
    progress: {
      planned: plannedAttempts(run),
      missing: addCounts(standings.variants).missing - (stopped?.spared ?? 0),
      ending: ending ? { state: ending.state, reason: ending.reason } : null,
    },
    decision: stopped,
    fork: forkResultOf(run, results),
    where,
    labels: labelsOf(whole),
    caveats: caveatsOf(run, results),
    ...standings,
    spend: spendOf([...results, ...unfinished]),
    slices: [...new Set(by)].flatMap((label) => slicesBy({ run, results }, label, analyses)),
    cases: run.cases.map(({ id, kind, labels }) => ({
      id,
      kind,
      labels,
      cells: columns.flatMap(({ cells }) => cells.get(id) ?? []),
    })),
    analyses: analyses ? analyse(run, results) : {},
  };
}

function withSaving(run: RunRecord, made: Decision, variants: VariantSummary[]): Report['decision'] {
  const each = sparedAfter(run, made.look);
  const costs = variants.map(({ spend: { paid }, scored, errors, unscored }) =>
    paid.usd === null ? null : (paid.usd / Math.max(scored + errors + unscored, 1)) * each,
  );
  return {
    ...made,
    spared: each * variants.length,
    savedUsd: costs.every((cost) => cost !== null) ? sum(costs) : null,
  };
}

function slicesBy(selection: Selection, label: string, analyses: boolean): Slice[] {
  return splitBy(selection, label).map(({ value, run, results }) => ({
    label,
    value,
    cases: run.cases.length,
    ...standingsOf(run, results).standings,
    analyses: analyses ? analyse(run, results) : {},
  }));
}
