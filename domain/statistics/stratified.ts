import jStat from 'jstat';
import { sum } from './descriptive.js';
import type { CasePair } from './difference.js';

/** Chances below this are dropped from the ends of a distribution, which keeps thousands of cases quick. */
const negligible = 1e-18;

/**
 * The chance that luck alone gives the candidate at least as many passes as it has, were each case's passes dealt
 * out at random among that case's attempts: the exact, one-sided form of the Cochran-Mantel-Haenszel test (Birch
 * 1964). For one case it is Fisher's. It holds at any size, and however much the cases differ.
 */
export function chanceOfSoManyPasses(cases: readonly CasePair[]): number {
  let least = 0;
  let chances = [1];
  for (const { baseline, candidate } of cases) {
    const passes = baseline.passes + candidate.passes;
    const [fewest, most] = [Math.max(0, passes - baseline.scored), Math.min(passes, candidate.scored)];
    const all = jStat.combinationln(baseline.scored + candidate.scored, passes);
    const next = new Array<number>(chances.length + most - fewest).fill(0);
    for (let own = fewest; own <= most; own++) {
      const ways =
        jStat.combinationln(candidate.scored, own) + jStat.combinationln(baseline.scored, passes - own);
      const chance = Math.exp(ways - all);
      chances.forEach((earlier, at) => {
        next[at + own - fewest] = (next[at + own - fewest] ?? 0) + earlier * chance;
      });
    }
    const first = next.findIndex((chance) => chance > negligible);
    chances = next.slice(first, next.findLastIndex((chance) => chance > negligible) + 1);
    least += fewest + first;
  }
  const seen = sum(cases.map(({ candidate }) => candidate.passes));
  return Math.min(1, sum(chances.slice(Math.max(0, seen - least))));
}
