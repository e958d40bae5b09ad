import { z } from 'zod';
import type { AttemptResult } from '../runs/result.js';
import type { RunRecord } from '../runs/run.js';
import { holm } from '../statistics/holm.js';
import { type Cell, cellsOf } from './cell.js';
import { groupBy } from './group.js';
import { finding, findingOf, pair, pairOf, sentenceOf, sharedCases } from './pair.js';
import { summariseVariant, variantSummary } from './variant-summary.js';

const variantPair = z.object({
  baseline: z.string().describe("The earlier of the two in the suite's order"),
  candidate: z.string(),
  ...pair.shape,
  adjustedPValue: z.number().nullable().describe("By Holm's method, over all these pairs"),
  finding,
  summary: z.string(),
});

/** How the variants did on some set of cases, alone and against each other. */
export const standings = z.object({
  variants: z.array(
    variantSummary.extend({
      tiedWith: z.array(z.string()).describe('The variants that it cannot be told apart from'),
    }),
  ),
  comparisons: z.array(variantPair),
});

export type VariantPair = z.infer<typeof variantPair>;
export type Standings = z.infer<typeof standings>;

interface Column {
  id: string;
  cells: Map<string, Cell>;
}

/** Also gives the cells that the standings rest on: a column for each variant. */
export function standingsOf(
  run: RunRecord,
  results: readonly AttemptResult[],
): { standings: Standings; columns: Column[] } {
  const byVariant = groupBy(results, (result) => result.variant);
  const columns = run.suite.variants.map((variant) => {
    const own = byVariant.get(variant.id) ?? [];
    const cells = cellsOf(run, variant.id, own);
    return { id: variant.id, cells, summary: summariseVariant(run, variant, [...cells.values()], own) };
  });
  const comparisons = compareAll(columns);
  const undecided = comparisons.filter((each) => each.finding === 'undecided');
  const variants = columns.map(({ id, summary }) => ({ ...summary, tiedWith: partnersOf(id, undecided) }));
  return { standings: { variants, comparisons }, columns };
}

function compareAll(columns: Column[]): VariantPair[] {
  const pairs = columns.flatMap((baseline, index) =>
    columns.slice(index + 1).map((candidate) => ({
      baseline: baseline.id,
      candidate: candidate.id,
      ...pairOf(sharedCases(baseline.cells, candidate.cells)),
    })),
  );
  const adjusted = holm(pairs.map(({ pValue }) => pValue));
  return pairs.map((each, index) => {
    const adjustedPValue = adjusted[index] ?? null;
    const summary = sentenceOf(each, adjustedPValue, each.baseline, each.candidate);
    return { ...each, adjustedPValue, finding: findingOf(each, adjustedPValue), summary };
  });
}

function partnersOf(id: string, pairs: VariantPair[]): string[] {
  return pairs
    .filter(({ baseline, candidate }) => baseline === id || candidate === id)
    .map(({ baseline, candidate }) => (baseline === id ? candidate : baseline));
}
