import { z } from 'zod';
import { looksOf } from '../runs/looks.js';
import type { AttemptResult } from '../runs/result.js';
import type { RunRecord } from '../runs/run.js';
import { holm } from '../statistics/holm.js';
import { type Cell, cellsOf } from './cell.js';
import { changedCase, flipsOf } from './comparison.js';
import { groupBy } from './group.js';
import { finding, findingOf, pair, pairOf, sharedCases, summaryOf } from './pair.js';
import { summariseVariant, variantSummary } from './variant-summary.js';

const variantPair = z.object({
  baseline: z.string().describe("The earlier of the two in the suite's order"),
  candidate: z.string(),
  ...pair.shape,
  adjustedPValue: z.number().nullable().describe("By Holm's method, over all these pairs"),
  finding: finding.describe('On cases like these'),
  beyondLuck: z
    .array(changedCase.pick({ case: true, difference: true }))
    .describe("The cases whose own change is significant, by Fisher's exact test"),
  summary: z.string(),
});

/** How the variants did on some set of cases, alone and against each other. */
export const standings = z.object({
  variants: z.array(
    variantSummary.extend({
      tiedWith: z
        .array(z.string())
        .describe('The variants that it cannot be told apart from on cases like these'),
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
  const comparisons = compareAll(columns, looksOf(run));
  const undecided = comparisons.filter((each) => each.finding === 'undecided');
  const variants = columns.map(({ id, summary }) => ({ ...summary, tiedWith: partnersOf(id, undecided) }));
  return { standings: { variants, comparisons }, columns };
}

function compareAll(columns: Column[], looks: number): VariantPair[] {
  const pairs = columns.flatMap((baseline, index) =>
    columns.slice(index + 1).map((candidate) => {
      const shared = sharedCases(baseline.cells, candidate.cells);
      // With fewer attempts than this no split reaches p < 0.05, and a large run has many pairs to test.
      const telling = shared.filter((each) => each.baseline.scored + each.candidate.scored >= 7);
      const beyondLuck = flipsOf(telling).filter((flip) => flip.beyondLuck);
      return {
        baseline: baseline.id,
        candidate: candidate.id,
        ...pairOf(shared, looks),
        beyondLuck: beyondLuck.map(({ case: id, difference }) => ({ case: id, difference })),
      };
    }),
  );
  const adjusted = holm(pairs.map(({ pValue }) => pValue));
  return pairs.map((each, index) => {
    const adjustedPValue = adjusted[index] ?? null;
    const summary = summaryOf(each, adjustedPValue, each.baseline, each.candidate);
    return { ...each, adjustedPValue, finding: findingOf(each, adjustedPValue), summary };
  });
}

function partnersOf(id: string, pairs: VariantPair[]): string[] {
  return pairs
    .filter(({ baseline, candidate }) => baseline === id || candidate === id)
    .map(({ baseline, candidate }) => (baseline === id ? candidate : baseline));
}
