import jStat from 'jstat';
import type { CasePair } from './difference.js';

/** Fisher's exact test of one case, two-sided: the chance of a split of its passes that is no likelier than this. */
export function fisher({ baseline, candidate }: CasePair): number {
  const passes = baseline.passes + candidate.passes;
  const all = jStat.combinationln(baseline.scored + candidate.scored, passes);
  const chanceOf = (own: number) =>
    Math.exp(
      jStat.combinationln(baseline.scored, own) + jStat.combinationln(candidate.scored, passes - own) - all,
    );
  // Splits that are equally likely may differ by rounding.
  const seen = chanceOf(baseline.passes) * (1 + 1e-7);
  let p = 0;
  for (let own = Math.max(0, passes - candidate.scored); own <= Math.min(passes, baseline.scored); own++) {
    if (chanceOf(own) <= seen) p += chanceOf(own);
  }
  return Math.min(p, 1);
}
