/**
 * A search for the step at which a pass rate falls, where every look is a noisy and costly attempt: probabilistic
 * bisection (Horstein 1963), with the rates on both sides unknown. It only proposes a step, and proves nothing.
 */
import { sum } from './descriptive.js';
import type { Tally } from './pass-rate.js';

/** Attempts that went on after the first `at` steps. */
export interface Look extends Tally {
  at: number;
}

/** The pairs of rates that are weighed. Most often nothing recovers after the step. */
const levels = [0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 0.98].flatMap((before) =>
  [
    { after: 0.005, prior: 0.7 },
    { after: 0.08, prior: 0.2 },
    { after: 0.25, prior: 0.1 },
  ].flatMap((each) => (each.after <= before / 2 ? { before, ...each } : [])),
);

export interface Belief {
  /** The chance of each step from 1, at the index one below it. */
  chances: number[];
  /** Where one more attempt would tell most for what it costs. */
  bestLook: number;
}

export function believe(steps: number, looks: readonly Look[]): Belief {
  const logs = Array.from({ length: steps }, (_, index) =>
    levels.map(({ before, after, prior }) =>
      looks.reduce((total, { at, passes, scored }) => {
        const rate = at <= index ? before : after;
        return total + passes * Math.log(rate) + (scored - passes) * Math.log1p(-rate);
      }, Math.log(prior)),
    ),
  );
  const highest = Math.max(...logs.map((row) => Math.max(...row)));
  const weights = logs.map((row) => row.map((log) => Math.exp(log - highest)));
  const total = sum(weights.map(sum));
  const joint = weights.map((row) => row.map((weight) => weight / total));
  return { chances: joint.map(sum), bestLook: bestLook(joint) };
}

/** By the information that its outcome holds about the step, for each model call that is left to make from there. */
function bestLook(joint: number[][]): number {
  const sides = joint.map((row) => {
    const chance = sum(row);
    const rateOn = (side: 'before' | 'after') =>
      sum(levels.map((level, index) => level[side] * (row[index] ?? 0))) / (chance || 1);
    return { chance, before: rateOn('before'), after: rateOn('after') };
  });
  const worth = joint.map((_, at) => {
    const rates = sides.map(({ chance, before, after }, index) => ({
      chance,
      rate: at <= index ? before : after,
    }));
    const passes = sum(rates.map(({ chance, rate }) => chance * rate));
    const information = entropy(passes) - sum(rates.map(({ chance, rate }) => chance * entropy(rate)));
    // An attempt is also replayed and graded, so even the last step's is far from free.
    return information / (joint.length * 1.5 - at);
  });
  return worth.indexOf(Math.max(...worth));
}

function entropy(rate: number): number {
  return rate <= 0 || rate >= 1 ? 0 : -rate * Math.log(rate) - (1 - rate) * Math.log1p(-rate);
}
