/** How many of a variant's failures each remedy rescues, beyond those that pass when simply tried again. */
import { z } from 'zod';
import { tallyOf } from '../forks/fork-result.js';
import { groupBy } from '../report/group.js';
import type { Selection } from '../report/selection.js';
import { spendOf } from '../report/spend.js';
import { cellKey } from '../runs/timings.js';
import { sum } from '../statistics/descriptive.js';
import { differenceOf, onWeightedCases } from '../statistics/difference.js';
import { estimate, noEstimate } from '../statistics/estimate.js';
import { holm } from '../statistics/holm.js';
import { isSignificant } from '../statistics/paired.js';
import { shareOf, type Tally } from '../statistics/pass-rate.js';
import { chanceOfSoManyPasses } from '../statistics/stratified.js';
import { type Subject, triedRemedy } from './records.js';

const share = z.number().nullable();

const rescue = triedRemedy.extend({
  appliesTo: z.int().describe('The failures that it applies to'),
  measuredOn: z.int().describe('Those of them whose case has a score with it and without'),
  passRate: share.describe('With it, at those cases'),
  controlRate: share.describe('Without it, at the same cases'),
  rescued: estimate.describe(
    'The share of all failures that it rescues beyond the control, on cases like these',
  ),
  pValue: z.number().nullable().describe('On these cases, adjusted for all the remedies that were tried'),
  beyondLuck: z.boolean(),
  attempts: z.int(),
  usd: z.number().nullable().describe('What trying it cost'),
  usdPerAttempt: z.number().nullable(),
});

export const variantRescues = z.object({
  variant: z.string().describe('Of the run that is explained'),
  failures: z.int(),
  cases: z.int(),
  control: rescue.pick({ variant: true, attempts: true, usd: true, usdPerAttempt: true }).extend({
    passRate: share.describe('The share of the failures that pass by luck, when simply tried again'),
  }),
  remedies: z.array(rescue),
  notes: z.array(z.string()),
});

export type Rescue = z.infer<typeof rescue>;
export type VariantRescues = z.infer<typeof variantRescues>;

/**
 * The failures were picked for having failed, so they would do better on any second go. They are therefore on
 * neither side: a remedy's fresh attempts are set against the control's fresh attempts at the same case, and a case
 * weighs as much as it had failures.
 */
export function rescuesOf({ run, results }: Selection): VariantRescues[] {
  const own = results.filter(({ extra }) => !extra);
  const [byCell, byVariant] = [groupBy(own, cellKey), groupBy(own, ({ variant }) => variant)];
  const planned = new Set(run.fork?.starts.map(cellKey));
  const casesOf = ({ cases, control }: Subject, variant: string) =>
    cases.map(({ case: id, failures }) => ({
      weight: failures.length,
      applies: planned.has(cellKey({ case: id, variant })),
      baseline: tallyOf(byCell.get(cellKey({ case: id, variant: control })) ?? []),
      candidate: tallyOf(byCell.get(cellKey({ case: id, variant })) ?? []),
    }));
  const costOf = (variant: string) => {
    const made = byVariant.get(variant) ?? [];
    const { usd } = spendOf(made).paid;
    return {
      attempts: made.length,
      usd,
      usdPerAttempt: usd === null || made.length === 0 ? null : usd / made.length,
    };
  };
  const subjects = (run.explain?.subjects ?? []).map((subject) => {
    const cases = casesOf(subject, subject.control);
    return {
      variant: subject.variant,
      failures: weightOf(cases),
      cases: cases.length,
      control: { variant: subject.control, passRate: rateOf(cases, 'baseline'), ...costOf(subject.control) },
      remedies: subject.remedies.map((remedy) => ({
        ...remedy,
        ...effectOf(casesOf(subject, remedy.variant)),
        ...costOf(remedy.variant),
      })),
      notes: subject.notes,
    };
  });
  const all = subjects.flatMap(({ remedies }) => remedies);
  const adjusted = holm(all.map(({ pValue }) => pValue));
  return subjects.map((subject) => ({
    ...subject,
    remedies: subject.remedies.map((remedy) => {
      const pValue = adjusted[all.indexOf(remedy)] ?? null;
      return { ...remedy, pValue, beyondLuck: isSignificant(pValue) && (remedy.rescued.value ?? 0) > 0 };
    }),
  }));
}

interface Tried {
  weight: number;
  applies: boolean;
  baseline: Tally;
  candidate: Tally;
}

function weightOf(cases: Tried[]): number {
  return sum(cases.map(({ weight }) => weight));
}

function rateOf(cases: Tried[], side: 'baseline' | 'candidate'): number | null {
  const scored = cases.filter((each) => each[side].scored > 0);
  const passes = sum(scored.map((each) => each.weight * (shareOf(each[side]) ?? 0)));
  return scored.length === 0 ? null : passes / weightOf(scored);
}

function effectOf(cases: Tried[]) {
  const applicable = cases.filter(({ applies }) => applies);
  const measured = applicable.filter(
    ({ baseline, candidate }) => baseline.scored > 0 && candidate.scored > 0,
  );
  // Where it does not apply it rescues nothing. Of those cases, only as large a part is counted as was measured of
  // the others, or else a cap would pull the share towards zero and make its interval too narrow.
  const others = cases.filter(({ applies }) => !applies);
  const part = weightOf(measured) / weightOf(applicable);
  const count = Math.ceil(others.length * part);
  const differences = [
    ...measured.map((each) => ({ weight: each.weight, difference: differenceOf(each) })),
    ...Array.from({ length: count }, () => ({ weight: (weightOf(others) * part) / count, difference: 0 })),
  ];
  return {
    appliesTo: weightOf(applicable),
    measuredOn: weightOf(measured),
    passRate: rateOf(measured, 'candidate'),
    controlRate: rateOf(measured, 'baseline'),
    rescued: measured.length === 0 ? noEstimate : onWeightedCases(differences),
    // Doubled, to be as strict as the two-sided tests of a report.
    pValue: measured.length === 0 ? null : Math.min(1, 2 * chanceOfSoManyPasses(measured)),
  };
}
