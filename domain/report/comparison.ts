import { z } from 'zod';
import { gradingChanges } from '../reruns/change.js';
import { dueBy, lookReached, looksOf } from '../runs/looks.js';
import { sum } from '../statistics/descriptive.js';
import { estimate } from '../statistics/estimate.js';
import { fisher } from '../statistics/fisher.js';
import { isSignificant } from '../statistics/paired.js';
import { passRate } from '../statistics/pass-rate.js';
import { caveatsOf } from './caveats.js';
import { addCounts, type Cell, cellsOf, counts } from './cell.js';
import { finding, findingOf, pair, pairOf, type SharedCase, sharedCases, summaryOf } from './pair.js';
import { type Selection, selectWhere, variantOf } from './selection.js';
import { listOf, plural } from './text.js';

const side = z.object({
  runId: z.string(),
  variant: z.string(),
  passRate: estimate.describe('On the cases that were compared'),
  score: estimate.optional().describe('Likewise, where a score was compared'),
  cases: z.int().describe('All that its run lists, but those that stopping early spared either side'),
  ...counts.shape,
  spared: z.int().describe('Attempts that stopping early left unmade. They do not count as missing'),
});

const tally = counts.pick({ passes: true, scored: true }).extend({
  score: z.number().optional().describe('The mean, where a score was compared'),
  example: z.int().describe('An attempt that shows the change: a failure on the losing side, else a pass'),
});

export const changedCase = z.object({
  case: z.string(),
  baseline: tally,
  candidate: tally,
  difference: z.number(),
  pValue: z.number().describe("By Fisher's exact test, of this case alone"),
  beyondLuck: z.boolean(),
});

/** One variant of a run against another of any run. The sides' counts are of the cases that both runs list. */
export const comparison = z.object({
  score: z
    .string()
    .optional()
    .describe('The score that the differences, findings and gate are about, in place of passes'),
  baseline: side,
  candidate: side,
  ...pair.shape,
  finding: finding.describe('On cases like these'),
  summary: z.string().describe('What the data supports'),
  flipped: z.array(changedCase).describe('The cases that differ, from the greatest loss to the greatest win'),
  changedCases: z.array(z.string()).describe('Compared by id, though their content differs between the runs'),
  warnings: z.array(z.string()),
});

export type ComparedSide = z.infer<typeof side>;
export type Comparison = z.infer<typeof comparison>;
export type Flip = z.infer<typeof changedCase>;

/** The variant may go unnamed where the run has only one. */
export type Contender = Selection & { variant?: string; where?: Record<string, string> };

export type Column = Selection & {
  variant: string;
  cells: Map<string, Cell>;
  /** With all its cases and variants. */
  whole: Contender;
  /** The attempts at a case that were due by the last look that the run reached. */
  due(caseId: string): number;
};

/** A comparison with what it rests on. */
export interface Weighed {
  comparison: Comparison;
  before: Column;
  after: Column;
  shared: SharedCase[];
}

export function sideName({ runId, variant }: Pick<ComparedSide, 'runId' | 'variant'>): string {
  return `${runId}:${variant}`;
}

export function compareVariants(baseline: Contender, candidate: Contender): Comparison {
  return weigh(baseline, candidate).comparison;
}

export function weigh(baselineRun: Contender, candidateRun: Contender): Weighed {
  const [before, after] = [columnOf(baselineRun), columnOf(candidateRun)];
  const shared = sharedCases(before.cells, after.cells);
  const [baseline, candidate] = [sideOf(before, after, shared), sideOf(after, before, shared)];
  const test = pairOf(shared, looksOf(before.run, after.run));
  const changedCases = changedBetween(before, after, shared);
  const comparison = {
    baseline,
    candidate,
    ...test,
    finding: findingOf(test, test.pValue),
    summary: summaryOf(test, test.pValue, sideName(baseline), sideName(candidate)),
    flipped: flipsOf(shared),
    changedCases,
    warnings: [
      ...gradingWarnings(before, after),
      ...changeWarnings(changedCases),
      ...gapWarnings(baseline, before, after),
      ...gapWarnings(candidate, after, before),
      ...new Set([before, after].flatMap(({ run, results }) => caveatsOf(run, results))),
    ],
  };
  return { comparison, before, after, shared };
}

function columnOf(whole: Contender): Column {
  const { run, results } = selectWhere(whole, whole.where ?? {});
  const { id } = variantOf(run, whole.variant, 'RUN:VARIANT');
  const own = results.filter((result) => result.variant === id);
  const due = dueBy(run, lookReached(run, whole.results));
  return { run, results: own, variant: id, cells: cellsOf(run, id, own), due, whole };
}

function sideOf({ run, variant, cells, due }: Column, other: Column, shared: SharedCase[]): ComparedSide {
  const listed = [...other.cells.keys()].filter((id) => cells.has(id));
  const total = addCounts(listed.flatMap((id) => cells.get(id) ?? []));
  const spared = sum(listed.map((id) => run.suite.attempts - due(id)));
  return {
    runId: run.id,
    variant,
    passRate: passRate(shared.flatMap(({ id }) => cells.get(id) ?? [])),
    cases: [...cells.keys()].filter((id) => due(id) > 0 && (!other.cells.has(id) || other.due(id) > 0))
      .length,
    ...total,
    missing: total.missing - spared,
    spared,
  };
}

export function flipsOf(shared: readonly SharedCase[]): Flip[] {
  const tallyOf = ({ passes, scored, attempts }: Cell, hasLost: boolean) => {
    const example = attempts.find(({ outcome }) => outcome === (hasLost ? 'fail' : 'pass'));
    return { passes, scored, example: example?.attempt ?? 1 };
  };
  return shared
    .filter(({ difference }) => difference !== 0)
    .sort((a, b) => a.difference - b.difference)
    .map((each) => {
      const pValue = fisher(each);
      return {
        case: each.id,
        baseline: tallyOf(each.baseline, each.difference > 0),
        candidate: tallyOf(each.candidate, each.difference < 0),
        difference: each.difference,
        pValue,
        beyondLuck: isSignificant(pValue),
      };
    });
}

function changedBetween(before: Column, after: Column, shared: SharedCase[]): string[] {
  const blobsOf = ({ run }: Column) => new Map(run.cases.map(({ id, blob }) => [id, blob]));
  const [earlier, later] = [blobsOf(before), blobsOf(after)];
  return shared.map(({ id }) => id).filter((id) => earlier.get(id) !== later.get(id));
}

function gradingWarnings({ run: before }: Column, { run: after }: Column): string[] {
  const keys = before.importedFrom || after.importedFrom ? [] : gradingChanges(before.suite, after.suite);
  if (keys.length === 0) return [];
  return [
    `The baseline was made with another grader (its ${keys.join(' and ')} differs), which may itself explain a difference. To grade it alike: retrial regrade ${before.id}`,
  ];
}

function changeWarnings(changed: string[]): string[] {
  if (changed.length === 0) return [];
  const cases = `${plural(changed.length, 'case')} (${listOf(changed, 5)})`;
  return [
    `The baseline was made with other cases: the content or tests of ${cases} changed between the runs, which may itself explain a difference.`,
  ];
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
