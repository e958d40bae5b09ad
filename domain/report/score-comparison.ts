/** A comparison on a named score in place of passes. A higher score is better. */
import { InputError } from '../problems.js';
import { looksOf } from '../runs/looks.js';
import type { AttemptResult } from '../runs/result.js';
import { criticalValue } from '../statistics/looks.js';
import { meanOf, scoreDifference, scoreEstimate } from '../statistics/scores.js';
import { didYouMean } from '../suite/suggest.js';
import {
  type Column,
  type ComparedSide,
  type Comparison,
  type Flip,
  sideName,
  type Weighed,
} from './comparison.js';
import { findingOf, findingOnTheseCases, summaryOf } from './pair.js';
import { scoredByCase, scoreNamesIn, scoreOf, valuesOf } from './scores.js';
import { plural } from './text.js';

export function onScore({ comparison, before, after }: Weighed, score: string): Comparison {
  const known = scoreNamesIn([...before.whole.results, ...after.whole.results]);
  if (!known.includes(score)) {
    const fix = didYouMean(score, known) ?? 'Scores come from "graders", command checks and rewards';
    throw new InputError([{ field: '--score', message: `no attempt has a score named "${score}"`, fix }]);
  }
  const [earlier, later] = [scoredByCase(before.results, score), scoredByCase(after.results, score)];
  const shared = [...earlier].flatMap(([id, baseline]) => {
    const candidate = later.get(id);
    return candidate ? [{ id, baseline, candidate }] : [];
  });
  const values = shared.map((each) => ({
    baseline: valuesOf(each.baseline, score),
    candidate: valuesOf(each.candidate, score),
  }));
  const { onTheseCases, ...paired } = scoreDifference(values, criticalValue(looksOf(before.run, after.run)));
  const { low, high } = onTheseCases;
  const test = {
    ...comparison,
    ...paired,
    score,
    onTheseCases: { low, high, finding: findingOnTheseCases(onTheseCases) },
  };

  // A suite may give the score on only some of its cases. A case that both sides graded without it is no gap.
  const isGraded = ({ cells }: Column, id: string): boolean => Boolean(cells.get(id)?.scored);
  const without = new Set(
    [...before.cells.keys()].filter(
      (id) => isGraded(before, id) && isGraded(after, id) && !earlier.has(id) && !later.has(id),
    ),
  );
  const sideOf = (role: 'baseline' | 'candidate', own: Column, other: Column): ComparedSide => {
    const made = own.results.filter(
      ({ extra, case: id }) => !extra && other.cells.has(id) && !without.has(id),
    );
    const [scored, errors] = [
      valuesOf(made, score).length,
      made.filter(({ outcome }) => outcome === 'error').length,
    ];
    return {
      ...comparison[role],
      score: scoreEstimate(values.map((each) => each[role])),
      cases: comparison[role].cases - without.size,
      passes: made.filter((result) => result.outcome === 'pass' && scoreOf(result, score) !== undefined)
        .length,
      ...{ scored, errors, unscored: made.length - scored - errors },
    };
  };
  const [baseline, candidate] = [sideOf('baseline', before, after), sideOf('candidate', after, before)];
  return {
    ...test,
    baseline,
    candidate,
    finding: findingOf(test, test.pValue),
    summary: summaryOf(test, test.pValue, sideName(baseline), sideName(candidate)),
    flipped: shared.flatMap((each) => flipOf(each, score)).sort((a, b) => a.difference - b.difference),
    warnings: [
      ...(without.size > 0
        ? [`Left out, having no ${score} on either side: ${plural(without.size, 'case')}.`]
        : []),
      ...[baseline, candidate].flatMap((side) =>
        side.unscored > 0
          ? `${sideName(side)} has ${plural(side.unscored, 'attempt')} with no ${score}, left out.`
          : [],
      ),
      ...comparison.warnings,
    ],
  };
}

/** A single case's score is not tested, so it is never said to have changed beyond luck. */
function flipOf(
  { id, baseline, candidate }: { id: string; baseline: AttemptResult[]; candidate: AttemptResult[] },
  name: string,
): Flip[] {
  const difference = meanOf(valuesOf(candidate, name)) - meanOf(valuesOf(baseline, name));
  if (Math.abs(difference) < 1e-12) return [];
  const tallyOf = (results: AttemptResult[], hasLost: boolean): Flip['baseline'] => {
    const lowestFirst = results.toSorted((a, b) => (scoreOf(a, name) ?? 0) - (scoreOf(b, name) ?? 0));
    return {
      passes: results.filter(({ outcome }) => outcome === 'pass').length,
      scored: results.length,
      score: meanOf(valuesOf(results, name)),
      example: lowestFirst.at(hasLost ? 0 : -1)?.attempt ?? 1,
    };
  };
  const tallies = {
    baseline: tallyOf(baseline, difference > 0),
    candidate: tallyOf(candidate, difference < 0),
  };
  return [{ case: id, ...tallies, difference, pValue: 1, beyondLuck: false }];
}
