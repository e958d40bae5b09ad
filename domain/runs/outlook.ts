/** What a run's gate could decide, worked out before anything is paid for. */
import { z } from 'zod';
import { attemptName } from '../orchestration/attempt-ref.js';
import { cellsOf } from '../report/cell.js';
import type { Selection } from '../report/selection.js';
import { plural } from '../report/text.js';
import { settingsChange } from '../reruns/change.js';
import type { Tally } from '../statistics/pass-rate.js';
import { attemptsToPass, chancesOf, mixedRates, ratesLike, smallestDrop } from '../statistics/power.js';
import type { RunRecord } from './run.js';

export const outlook = z.object({
  margin: z.number(),
  smallestDrop: z
    .number()
    .nullable()
    .describe('That the gate calls a regression four times in five. Null if none'),
  unchangedPasses: z.number().describe('The chance that a candidate which is no different passes'),
  shareMade: z.number().describe('Of its attempts, on average. Below 1 where the run stops once decided'),
  needed: z
    .object({
      attemptsPerCase: z.int(),
      attempts: z.int().describe('For the whole run'),
      usd: z.number().nullable(),
    })
    .nullable()
    .describe('For an unchanged candidate to pass four times in five. Null if no number would do'),
  measuredCases: z.int().describe('Those whose pass rates are known from earlier runs'),
  assumed: z.string(),
});

export type Outlook = z.infer<typeof outlook>;

export interface OutlookQuestion {
  margin: number;
  /** The variant whose rates stand for the baseline's. */
  variant: string;
  /** Runs that have it, the newest first. */
  earlier: Selection[];
  stopsEarly?: boolean;
  baselineAttempts?: number;
}

const mixedWords = 'half the cases always pass, a fifth never do and the rest are flaky';

/** `usd` is the mean cost of one of the run's attempts. */
export function outlookOf(
  { suite, cases }: Pick<RunRecord, 'suite' | 'cases'>,
  { variant, earlier, ...rules }: OutlookQuestion,
  usd: number | null,
): Outlook {
  const seen = talliesOf(cases, variant, earlier);
  const rates = seen.length > 0 ? ratesLike(seen, cases.length) : mixedRates(cases.length);
  const design = { rates, isAssumed: seen.length === 0, attempts: suite.attempts, ...rules };
  const { pass, made } = chancesOf(design);
  const attemptsPerCase = attemptsToPass(design);
  const attempts = (attemptsPerCase ?? 0) * cases.length * suite.variants.length;
  return {
    margin: rules.margin,
    smallestDrop: smallestDrop(design),
    unchangedPasses: pass,
    shareMade: made,
    needed:
      attemptsPerCase === null
        ? null
        : { attemptsPerCase, attempts, usd: usd === null ? null : usd * attempts },
    measuredCases: seen.length,
    assumed: assumptionOf(seen, cases.length, variant),
  };
}

/** Pools only the runs in which the variant was as in the newest, since a change would look like flakiness. */
function talliesOf(cases: RunRecord['cases'], variantId: string, earlier: Selection[]): Tally[] {
  const newest = earlier[0]?.run.suite;
  const variant = newest?.variants.find(({ id }) => id === variantId);
  if (!newest || !variant) return [];
  const kinds = [...new Set(cases.map(({ kind }) => kind))];
  const counted = new Set<string>();
  const columns = earlier
    .filter(({ run }) => kinds.every((kind) => settingsChange(run.suite, newest, variant, kind) === 'none'))
    .map(({ run, results }) => {
      // A rerun repeats the attempts that it inherits, and each must count once.
      const own = results.filter((each) => {
        if (each.variant !== variantId) return false;
        const key = `${each.inheritedFrom ?? run.id} ${attemptName(each)}`;
        return !counted.has(key) && counted.add(key);
      });
      return cellsOf(run, variantId, own);
    });
  return cases
    .map(({ id }) => ({
      passes: columns.reduce((count, cells) => count + (cells.get(id)?.passes ?? 0), 0),
      scored: columns.reduce((count, cells) => count + (cells.get(id)?.scored ?? 0), 0),
    }))
    .filter(({ scored }) => scored > 0);
}

function assumptionOf(seen: Tally[], cases: number, variant: string): string {
  if (seen.length === 0) return `With no earlier run to go by, this assumes that ${mixedWords}.`;
  return [
    `This goes by the earlier pass rates of ${variant} on ${plural(seen.length, 'case')}.`,
    seen.length < cases && 'It assumes that the other cases are like those.',
    seen.every(({ scored }) => scored === 1) &&
      `One attempt cannot show how flaky a case is, so it assumes as much luck as where ${mixedWords}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
