/** Agents whose chances are known, for the statistics of `explain`. bench/explain.mjs has the same at full size. */
import { xoroshiro128plus } from 'pure-rand';
import { searchState } from '../../domain/explain/step-search.js';

export function seeded(seed) {
  const generator = xoroshiro128plus(seed);
  generator.unsafeJump();
  return () => (generator.unsafeNext() >>> 0) / 2 ** 32;
}

/** One whole search of a trace of 30 calls, where `rateAt` gives the chance of passing with so many kept. */
export function simulateSearch(rateAt, random) {
  const made = [];
  const others = [0, 0, 0].filter(() => random() < rateAt(0)).length;
  for (;;) {
    const now = searchState(30, { passes: others + 1, scored: 4 }, made);
    if (now.state !== 'open') return { ...now, made, calls: made.reduce((sum, { at }) => sum + 30 - at, 0) };
    made.push(
      ...now.next.map((each) => ({ ...each, outcome: random() < rateAt(each.at) ? 'pass' : 'fail' })),
    );
  }
}
