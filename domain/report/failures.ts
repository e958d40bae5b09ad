import { z } from 'zod';
import { allKinds } from '../kinds.js';
import { type AttemptResult, attemptResult } from '../runs/result.js';
import { analyse, analysisBlocks } from './analyses.js';
import { block } from './blocks.js';
import { type Chart, chartColumn } from './charts/chart.js';
import { endingChart, lastReplyChart, tokenChart } from './charts/common.js';
import { groupBy } from './group.js';
import type { Selection } from './selection.js';
import { oneLine } from './text.js';

const bar = z.object({
  text: z.string(),
  length: z.number().describe('From 0 to 1'),
  attempts: z.array(z.int()).describe('Positions in `attempts`, the most telling first'),
});

const filledChart = z.object({
  id: z.string(),
  title: z.string(),
  about: z.string(),
  columns: z.array(chartColumn),
  rows: z.array(z.object({ variant: z.string(), bars: z.array(bar).describe('One for each column') })),
});

/** Why a run's attempts failed: charts in which each bar lists its attempts. Extra attempts are left out. */
export const failures = z.object({
  charts: z.array(filledChart),
  attempts: z.array(
    attemptResult
      .pick({ case: true, variant: true, attempt: true, outcome: true, reason: true, ms: true })
      .extend({ tokens: z.number() }),
  ),
  analyses: z.array(block).describe("The report's analyses, laid out"),
});

export type FilledChart = z.infer<typeof filledChart>;
export type Failures = z.infer<typeof failures>;

export function failuresOf({ run, results }: Selection): Failures {
  const charts = [
    ...allKinds<{ report?: { charts?: readonly Chart[] } }>().flatMap(({ report }) => report?.charts ?? []),
    endingChart,
    lastReplyChart,
    tokenChart,
  ];
  const own = results.filter(({ extra }) => !extra);
  const byVariant = groupBy(own, ({ variant }) => variant);
  const variants = run.suite.variants.map(({ id }) => ({ id, results: byVariant.get(id) ?? [] }));
  const positions = new Map(own.map((result, position) => [result, position]));
  return {
    charts: charts.map((chart) => fill(chart, variants, positions)).filter(({ rows }) => rows.length > 0),
    attempts: own.map(({ case: id, variant, attempt, outcome, reason, stop, ms, agent }) => ({
      case: id,
      variant,
      attempt,
      outcome,
      reason: oneLine([stop?.lastReply && stop.detail, reason].filter(Boolean).join(': '), 200),
      ms,
      tokens: agent.input + agent.output,
    })),
    analyses: analysisBlocks(analyse(run, results)),
  };
}

/** A variant with nothing to show gets no row, and a chart with nothing to show has no rows. */
function fill(
  { read, scale, ...about }: Chart,
  variants: { id: string; results: AttemptResult[] }[],
  positions: Map<AttemptResult, number>,
): FilledChart {
  const rows = variants
    .map(({ id, results }) => ({ variant: id, readings: read(results) }))
    .filter(({ readings }) => readings.some(({ value }) => (scale ? value !== null : value)));
  const full = scale ?? Math.max(...rows.flatMap(({ readings }) => readings.map(({ value }) => value ?? 0)));
  return {
    ...about,
    rows: rows.map(({ variant, readings }) => ({
      variant,
      bars: readings.map(({ value, text, results }) => ({
        text,
        length: (value ?? 0) / full,
        attempts: results.map((result) => positions.get(result)).filter((position) => position !== undefined),
      })),
    })),
  };
}
