import { z } from 'zod';
import { estimate } from '../statistics/estimate.js';
import { passRate } from '../statistics/pass-rate.js';
import { tolerance } from '../statistics/sign-flip.js';
import { caveatsOf } from './caveats.js';
import { addCounts, type Cell, cellsOf, counts } from './cell.js';
import { finding, findingOf, pair, pairOf, type SharedCase, sentenceOf, sharedCases } from './pair.js';
import { type Selection, variantOf } from './selection.js';
import { listOf, plural } from './text.js';

const side = z.object({
  runId: z.string(),
  variant: z.string(),
  passRate: estimate.describe('On the cases that were compared'),
  ...counts.shape,
});

const tally = counts.pick({ passes: true, scored: true });

/** One variant of a run against another of any run. The sides' counts are of the cases that both runs list. */
export const comparison = z.object({
  baseline: side,
  candidate: side,
  ...pair.shape,
  finding,
  summary: z.string().describe('What the data supports'),
  flipped: z
    .array(z.object({ case: z.string(), baseline: tally, candidate: tally, difference: z.number() }))
    .describe('The cases that differ, from the greatest loss to the greatest win'),
  changedCases: z.array(z.string()).describe('Compared by id, though their content differs between the runs'),
  warnings: z.array(z.string()),
});

export type ComparedSide = z.infer<typeof side>;
export type Comparison = z.infer<typeof comparison>;

/** The variant may go unnamed where the run has only one. */
export type Contender = Selection & { variant?: string };

type Column = Selection & { variant: string; cells: Map<string, Cell> };

export function sideName({ runId, variant }: Pick<ComparedSide, 'runId' | 'variant'>): string {
  return `${runId}:${variant}`;
}

export function compareVariants(baselineRun: Contender, candidateRun: Contender): Comparison {
  const [before, after] = [columnOf(baselineRun), columnOf(candidateRun)];
  const shared = sharedCases(before.cells, after.cells);
  const [baseline, candidate] = [sideOf(before, after, shared), sideOf(after, before, shared)];
  const test = pairOf(shared);
  const changedCases = changedBetween(before, after, shared);
  return {
    baseline,
    candidate,
    ...test,
    finding: findingOf(test, test.pValue),
    summary: sentenceOf(test, test.pValue, sideName(baseline), sideName(candidate)),
    flipped: flipsOf(shared),
    changedCases,
    warnings: [
      ...changeWarnings(changedCases),
      ...gapWarnings(baseline, before, after),
      ...gapWarnings(candidate, after, before),
      ...spreadWarnings(test),
      ...new Set([before, after].flatMap(({ run, results }) => caveatsOf(run, results))),
    ],
  };
}

function columnOf({ run, results, variant }: Contender): Column {
  const { id } = variantOf(run, variant, 'RUN:VARIANT');
  const own = results.filter((result) => result.variant === id);
  return { run, results: own, variant: id, cells: cellsOf(run, id, own) };
}

function sideOf({ run, variant, cells }: Column, other: Column, shared: SharedCase[]): ComparedSide {
  return {
    runId: run.id,
    variant,
    passRate: passRate(shared.flatMap(({ id }) => cells.get(id) ?? [])),
    ...addCounts([...other.cells.keys()].flatMap((id) => cells.get(id) ?? [])),
  };
}

function flipsOf(shared: SharedCase[]): Comparison['flipped'] {
  return shared
    .filter(({ difference }) => difference !== 0)
    .sort((a, b) => a.difference - b.difference)
    .map(({ id, baseline, candidate, difference }) => ({
      case: id,
      baseline: tally.parse(baseline),
      candidate: tally.parse(candidate),
      difference,
    }));
}

function changedBetween(before: Column, after: Column, shared: SharedCase[]): string[] {
  const blobsOf = ({ run }: Column) => new Map(run.cases.map(({ id, blob }) => [id, blob]));
  const [earlier, later] = [blobsOf(before), blobsOf(after)];
  return shared.map(({ id }) => id).filter((id) => earlier.get(id) !== later.get(id));
}

function changeWarnings(changed: string[]): string[] {
  if (changed.length === 0) return [];
  const cases = `${plural(changed.length, 'case')} (${listOf(changed, 5)})`;
  return [`The content of ${cases} differs between the runs, which may itself explain a difference.`];
}

function gapWarnings(side: ComparedSide, own: Column, other: Column): string[] {
  const alone = [...own.cells.keys()].filter((id) => !other.cells.has(id));
  const leftOut = side.errors + side.unscored;
  return [
    alone.length > 0 &&
      `Only run ${side.runId} has ${plural(alone.length, 'case')}, left out: ${listOf(alone, 5)}.`,
    leftOut > 0 && `${sideName(side)} has ${plural(leftOut, 'attempt')} with an error or no score, left out.`,
    side.missing > 0 && `${sideName(side)} is unfinished: ${plural(side.missing, 'attempt')} not made.`,
  ].filter((warning) => warning !== false);
}

function spreadWarnings({ difference: { low, high } }: Pick<Comparison, 'difference'>): string[] {
  if (low === null || high === null || high - low > tolerance) return [];
  return ['Every case moved by the same amount, so the interval has no width and understates the doubt.'];
}
