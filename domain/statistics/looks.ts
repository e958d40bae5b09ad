/** Stopping early. Each look at the results is another chance to be wrong, so intervals widen with their number. */
import { clamp } from './descriptive.js';
import { onTheseCases, verdictOf } from './difference.js';
import { zRounded } from './distributions.js';
import type { Tally } from './pass-rate.js';

/** Pocock (1977): in place of 1.96, these hold the error at 5% over two to ten evenly spaced looks. */
const pocock = [2.178, 2.289, 2.361, 2.413, 2.453, 2.485, 2.512, 2.535, 2.555];

const mostLooks = pocock.length + 1;

const casesPerLook = 20;
const mostBatches = 5;

export function criticalValue(looks: number): number {
  return pocock[looks - 2] ?? zRounded;
}

/** A look after each round of attempts or, with one attempt, after each batch of cases. */
export function lookCount(cases: number, attempts: number): number {
  return attempts > 1
    ? Math.min(attempts, mostLooks)
    : clamp(Math.floor(cases / casesPerLook), 1, mostBatches);
}

/** The look, from 1, that takes in the `place`th of `all` rounds or cases. */
export function lookOfPlace(place: number, all: number, looks: number): number {
  return Math.ceil((place * looks) / all);
}

/** A side's tally on one case, and the attempts that it has yet to make. */
export type Unfinished = Tally & { toCome: number };

type Future = (side: Unfinished) => number;

const allPass: Future = ({ toCome }) => toCome;
const allFail: Future = () => 0;
const asSoFar: Future = ({ passes, scored, toCome }) => (passes * 2 >= scored ? toCome : 0);

/**
 * Whether the attempts to come could decide the gate: were they all to favour the candidate, all to favour the
 * baseline, or all to go as most of their case's have, which gives the narrowest interval.
 */
export function couldDecide(
  cases: readonly { baseline: Unfinished; candidate: Unfinished }[],
  margin: number,
  z: number,
): boolean {
  const after = (side: Unfinished, future: Future) => ({
    passes: side.passes + future(side),
    scored: side.scored + side.toCome,
  });
  const futures = [
    [allFail, allPass],
    [allPass, allFail],
    [asSoFar, asSoFar],
  ] as const;
  return futures.some(([ofBaseline, ofCandidate]) => {
    const finished = cases
      .map((pair) => ({
        baseline: after(pair.baseline, ofBaseline),
        candidate: after(pair.candidate, ofCandidate),
      }))
      .filter(({ baseline, candidate }) => baseline.scored > 0 && candidate.scored > 0);
    return verdictOf(onTheseCases(finished, z), margin) !== 'inconclusive';
  });
}
