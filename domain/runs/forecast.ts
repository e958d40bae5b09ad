import { z } from 'zod';
import { groupBy } from '../report/group.js';
import { sum } from '../statistics/descriptive.js';
import { defaultBudget } from '../suite/budget.js';
import { toMs } from '../suite/fields.js';
import { judgesOf, type Suite } from '../suite/suite.js';
import type { Variant } from '../suite/variant.js';
import { modelNamesOf } from '../suite/variant-models.js';
import { outlook } from './outlook.js';
import { plannedAttempts, type RunRecord } from './run.js';
import { cellKey, type Timings } from './timings.js';
import { mainAttempts } from './wanted.js';

const figures = z.object({
  attempts: z.int().describe('Those that call an agent'),
  measured: z.int().describe('Of those, the ones whose case and variant have run before'),
  ms: z.number().nullable().describe('Going by earlier runs of the suite. Null with none to go by'),
  usd: z.number().nullable(),
  mostMs: z.number().describe('If every attempt used up its time budget'),
  mostUsd: z.number().nullable().describe("Likewise for the agents' dollar budgets. Null where one has none"),
});

/** What a run would do, worked out without starting it. */
export const forecast = figures.extend({
  suite: z.string(),
  cases: z.int(),
  regrades: z.int().describe('Attempts that are only graded again. Their time and cost are left out'),
  mostExtra: z.int().describe('Further attempts, made only where results disagree'),
  concurrency: z.int(),
  maxUsd: z.number().optional(),
  variants: z
    .array(figures.extend({ id: z.string() }))
    .describe("Their times are sums; the run's is elapsed time"),
  outlook: outlook.optional().describe('What a gate on the run could decide. A rerun has none'),
});

export const rerunForecast = forecast.extend({
  kept: z.int().describe('Results that it takes over as they are'),
});

export type RerunForecast = z.infer<typeof rerunForecast>;
export type Forecast = z.infer<typeof forecast>;

type Figures = z.infer<typeof figures>;
type Planned = Pick<RunRecord, 'suite' | 'cases' | 'caveats' | 'todo'>;

export function forecastOf(run: Planned, known: Timings | undefined): Forecast {
  const { suite } = run;
  const calls = run.todo?.filter(({ from }) => !from) ?? mainAttempts(run);
  const byVariant = groupBy(calls, ({ variant }) => variant);
  const variants = suite.variants.map((variant) => ({
    id: variant.id,
    ...figuresOf(suite, variant, byVariant.get(variant.id) ?? [], known?.cells ?? []),
  }));
  const total = (key: keyof Figures) => sumOrNull(variants.map((variant) => variant[key]));
  const cells = run.todo ? new Set(calls.map(cellKey)).size : plannedAttempts(run) / suite.attempts;
  return {
    suite: suite.name,
    cases: run.cases.length,
    attempts: calls.length,
    measured: sum(variants.map(({ measured }) => measured)),
    regrades: (run.todo ?? calls).length - calls.length,
    mostExtra: suite.attempts > 1 ? cells * suite.extraAttempts : 0,
    concurrency: suite.concurrency,
    maxUsd: suite.maxUsd,
    ms: total('ms') === null ? null : elapsed(suite, variants, 'ms'),
    usd: total('usd'),
    mostMs: elapsed(suite, variants, 'mostMs'),
    mostUsd: total('mostUsd'),
    variants,
  };
}

/** A case that has not run before is taken to be like the variant's others. */
function figuresOf(
  suite: Suite,
  variant: Variant,
  calls: { case: string }[],
  cells: Timings['cells'],
): Figures {
  const own = new Map(cells.filter((cell) => cell.variant === variant.id).map((cell) => [cell.case, cell]));
  const expected = (key: 'ms' | 'usd') => {
    const all = sumOrNull([...own.values()].map((cell) => cell[key]));
    const usual = all === null || own.size === 0 ? null : all / own.size;
    return sumOrNull(calls.map((call) => own.get(call.case)?.[key] ?? usual));
  };
  const { time, usd } = { ...defaultBudget, ...suite.budget, ...variant.budget };
  const hasNoModel = modelNamesOf(variant).length === 0;
  const isFree = calls.length === 0 || (hasNoModel && judgesOf(suite).length === 0);
  return {
    attempts: calls.length,
    measured: calls.filter((call) => own.has(call.case)).length,
    ms: expected('ms'),
    usd: isFree ? 0 : expected('usd'),
    mostMs: calls.length * toMs(time),
    mostUsd: calls.length === 0 || hasNoModel ? 0 : usd === undefined ? null : calls.length * usd,
  };
}

/** The work behind whichever limit is tightest: the run's own concurrency, or a model's. */
function elapsed(suite: Suite, variants: Figures[], key: 'ms' | 'mostMs'): number {
  const behind = (limit: number, held: Figures[]) => {
    const atOnce = Math.min(limit, sum(held.map(({ attempts }) => attempts)));
    return atOnce === 0 ? 0 : sum(held.map((each) => each[key] ?? 0)) / atOnce;
  };
  const ofModels = Object.entries(suite.models).map(([name, { concurrency = suite.concurrency }]) =>
    behind(
      concurrency,
      variants.filter((_, at) =>
        [...modelNamesOf(suite.variants[at] ?? {}), ...judgesOf(suite)].includes(name),
      ),
    ),
  );
  return Math.round(Math.max(behind(suite.concurrency, variants), ...ofModels));
}

function sumOrNull(values: (number | null)[]): number | null {
  return values.every((value) => value !== null) ? sum(values) : null;
}
