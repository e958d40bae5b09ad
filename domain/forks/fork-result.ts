import { z } from 'zod';
import { pText } from '../report/pair.js';
import type { AttemptResult } from '../runs/result.js';
import type { RunRecord } from '../runs/run.js';
import { differenceOf } from '../statistics/difference.js';
import { fisher } from '../statistics/fisher.js';
import { isSignificant } from '../statistics/paired.js';
import type { Tally } from '../statistics/pass-rate.js';
import { arms, start } from './fork.js';

export const tally = z.object({ passes: z.int(), scored: z.int() }) satisfies z.ZodType<Tally>;

/** What came of `retrial fork`. */
export const forkResult = z.object({
  ...start.pick({ case: true, from: true, at: true }).shape,
  control: tally,
  changed: tally.nullable().describe('Null where nothing was changed'),
  pValue: z.number().nullable().describe("By Fisher's exact test"),
  beyondLuck: z.boolean(),
  summary: z.string(),
});

export type ForkResult = z.infer<typeof forkResult>;

export function tallyOf(results: readonly Pick<AttemptResult, 'outcome'>[]): Tally {
  const count = (wanted: string) => results.filter(({ outcome }) => outcome === wanted).length;
  return { passes: count('pass'), scored: count('pass') + count('fail') };
}

/** Undefined for any other run. The attempt that was forked counts on neither side, since it was picked for its outcome. */
export function forkResultOf(run: RunRecord, results: readonly AttemptResult[]): ForkResult | undefined {
  const first = run.fork?.starts.find(({ variant }) => variant === arms.control);
  if (!first) return undefined;
  const sideOf = (arm: string) => tallyOf(results.filter(({ variant }) => variant === arm));
  const control = sideOf(arms.control);
  const changed = run.suite.variants.some(({ id }) => id === arms.changed) ? sideOf(arms.changed) : null;
  const pValue = changed?.scored && control.scored ? fisher({ baseline: control, candidate: changed }) : null;
  const sides = { control, changed, pValue, beyondLuck: isSignificant(pValue) };
  return { case: first.case, from: first.from, at: first.at, ...sides, summary: summaryOf(sides) };
}

function summaryOf({
  control,
  changed,
  pValue,
  beyondLuck,
}: Omit<ForkResult, 'case' | 'from' | 'at' | 'summary'>): string {
  const unchanged = `Unchanged, ${control.passes} of ${control.scored} passed.`;
  if (!changed) return unchanged;
  const counts = `${unchanged} With the change, ${changed.passes} of ${changed.scored} did.`;
  if (pValue === null) return `${counts} There is nothing to compare.`;
  const effect = differenceOf({ baseline: control, candidate: changed }) > 0 ? 'helps' : 'harms';
  const verdict = beyondLuck ? `The change ${effect}, beyond luck` : 'They do not differ beyond luck';
  return `${counts} ${verdict} (${pText(pValue)}).`;
}
