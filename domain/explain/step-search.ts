/** Finds the model call after which one failed attempt no longer recovers. Its state is the outcomes so far. */
import { tallyOf } from '../forks/fork-result.js';
import type { Outcome } from '../runs/result.js';
import { believe, type Look } from '../statistics/change-point.js';
import type { Tally } from '../statistics/pass-rate.js';
import { chanceOfSoManyPasses } from '../statistics/stratified.js';

/** An attempt that keeps `at` calls. One that `confirms` a step was made after the search had chosen that step. */
export interface Sample {
  at: number;
  confirms?: number;
}

export interface Confirmation {
  step: number;
  before: Tally;
  after: Tally;
}

export type SearchState =
  | { state: 'open'; next: Sample[] }
  | ({ state: 'found' } & Confirmation)
  | { state: 'no_single_step' | 'error' };

/** bench/explain.mjs measures how often these name the right step and a wrong one, and at what cost. */
const search = { batch: 3, most: 60, sureEnough: 0.8, worthConfirming: 0.4 };
const confirming = { batch: 5, most: 20, steps: 2, level: 0.025, stillLikely: 0.25 };
const mostUnscored = 3;

/** The attempts that one search usually makes, and the most that it can. */
export const usualSamples = 40;
export const mostSamples = search.most + confirming.steps * confirming.most * 2;

/** `fresh` is how other attempts at the case have fared, from its start. */
export function searchState(
  calls: number,
  fresh: Tally,
  made: readonly (Sample & { outcome: Outcome })[],
): SearchState {
  const tried = [...new Set(made.flatMap(({ confirms }) => confirms ?? []))].map((step): Confirmation => {
    const side = (at: number) => tallyOf(made.filter((each) => each.confirms === step && each.at === at));
    return { step, before: side(step - 1), after: side(step) };
  });
  const found = tried.find(isConfirmed);
  if (found) return { state: 'found', ...found };
  if (made.length - tallyOf(made).scored >= mostUnscored) return { state: 'error' };

  const looks: Look[] = [{ at: 0, ...fresh }, ...made.map((each) => ({ at: each.at, ...tallyOf([each]) }))];
  const { chances, bestLook } = believe(calls, looks);
  const last = tried.at(-1);
  const isWorthMore = ({ step }: Confirmation) =>
    made.filter(({ confirms }) => confirms === step).length < confirming.most * 2 &&
    (chances[step - 1] ?? 0) >= confirming.stillLikely;
  if (last && isWorthMore(last)) return confirm(last.step);

  const chance = Math.max(...chances);
  const step = chances.indexOf(chance) + 1;
  if (tried.length >= confirming.steps || tried.some((each) => each.step === step))
    return { state: 'no_single_step' };
  const isSpent = made.filter(({ confirms }) => confirms === undefined).length >= search.most;
  if (chance >= (isSpent ? search.worthConfirming : search.sureEnough)) return confirm(step);
  if (isSpent) return { state: 'no_single_step' };
  return { state: 'open', next: Array.from({ length: search.batch }, () => ({ at: bestLook })) };
}

function confirm(step: number): SearchState {
  const pair = [step - 1, step].map((at) => ({ at, confirms: step }));
  return { state: 'open', next: Array.from({ length: confirming.batch }, () => pair).flat() };
}

/**
 * The search picks the step whose samples happened to look worst, so those prove nothing: only fresh ones count.
 * They are looked at up to four times, and the level is halved to allow for that. The step must also cost at least
 * half of the chance that was left.
 */
function isConfirmed({ before, after }: Confirmation): boolean {
  return (
    chanceOfSoManyPasses([{ baseline: after, candidate: before }]) <= confirming.level &&
    after.passes / after.scored <= before.passes / before.scored / 2
  );
}
