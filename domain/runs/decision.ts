/** The stopping rule. It follows from the stored results alone, so a run that is killed and resumed decides the same. */
import { addCounts, type Cell, cellsOf } from '../report/cell.js';
import { compareWithGate } from '../report/gate.js';
import { worstVerdict } from '../report/gate-rules.js';
import type { Selection } from '../report/selection.js';
import { couldDecide, criticalValue } from '../statistics/looks.js';
import { tolerance } from '../statistics/sign-flip.js';
import { dueBy, lookReached, looksOf, sparedAfter } from './looks.js';
import { plannedAttempts } from './run.js';
import type { Decision, UntilDecided } from './until-decided.js';

type Looking = Selection & { run: { untilDecided: UntilDecided } };

/**
 * The decision at the look that the run has reached, if that is where it stops: each gate is decided, or cannot
 * be. Undefined while the look lacks attempts, or later ones are worth making.
 */
export function decide(current: Looking, baseline: Selection = current): Decision | undefined {
  const { run, results } = current;
  const { pairs, rules, looks } = run.untilDecided;
  const look = lookReached(run, results);
  const made = results.filter(({ extra }) => !extra).length;
  if (made < plannedAttempts(run) - sparedAfter(run, look) * run.suite.variants.length) return undefined;
  const gates = pairs.map((pair) => {
    const sides = [
      { ...baseline, variant: pair.baseline },
      { ...current, variant: pair.candidate },
    ] as const;
    const { gate } = compareWithGate(...sides, rules);
    const isOpen = gate.verdict === 'inconclusive' && look < looks && isWorthGoingOn(current, ...sides);
    return {
      isOpen,
      gate: { baseline: `${baseline.run.id}:${pair.baseline}`, candidate: pair.candidate, ...gate },
    };
  });
  if (gates.some(({ isOpen }) => isOpen)) return undefined;
  const verdicts = gates.map(({ gate }) => gate.verdict);
  return {
    verdict: worstVerdict(verdicts) ?? 'inconclusive',
    look,
    looks,
    gates: gates.map(({ gate }) => gate),
  };
}

/** Nothing can be decided once the baseline's run is pruned, so nothing more is spent. */
export function decideWithoutBaseline({ run, results }: Looking): Decision {
  const { pairs, rules, looks, baselineRun } = run.untilDecided;
  const verdict = 'inconclusive' as const;
  const reason = `The baseline, the run ${baselineRun}, is no longer in the store.`;
  const gates = pairs.map(({ baseline, candidate }) => ({
    baseline: `${baselineRun}:${baseline}`,
    candidate,
    verdict,
    reason,
    ...rules,
  }));
  return { verdict, look: lookReached(run, results), looks, gates };
}

type Side = Selection & { variant: string };

/** Whether the attempts up to any later look could decide this pair's gate. */
function isWorthGoingOn({ run, results }: Looking, baseline: Side, candidate: Side): boolean {
  const { rules, looks } = run.untilDecided;
  const [before, after] = [cellsOfSide(baseline), cellsOfSide(candidate)];
  const shared = [...before.keys()].filter((id) => after.has(id));
  const lostShare = (cells: Map<string, Cell>, side: Side) => {
    const { errors, unscored, missing } = addCounts(shared.flatMap((id) => cells.get(id) ?? []));
    // Only this run's own attempts are still to come, and an earlier one may itself have stopped early.
    const unmade = side.run.id === run.id || side.run.untilDecided ? 0 : missing;
    return (errors + unscored + unmade) / (shared.length * side.run.suite.attempts);
  };
  const gaps = [1 - shared.length / before.size, lostShare(before, baseline), lostShare(after, candidate)];
  if (Math.max(...gaps) > rules.maxErrors + tolerance) return false;
  for (let look = looks; look > lookReached(run, results); look--) {
    const due = dueBy(run, look);
    const unfinished = (id: string, { passes, scored, missing }: Cell, side: Side) => ({
      passes,
      scored,
      toCome: side.run.id === run.id ? missing - (run.suite.attempts - due(id)) : 0,
    });
    const cases = [...after].flatMap(([id, cell]) => {
      const other = before.get(id);
      return other
        ? { baseline: unfinished(id, other, baseline), candidate: unfinished(id, cell, candidate) }
        : [];
    });
    if (couldDecide(cases, rules.margin, criticalValue(Math.max(looks, looksOf(baseline.run))))) return true;
  }
  return false;
}

function cellsOfSide({ run, results, variant }: Side): Map<string, Cell> {
  return cellsOf(
    run,
    variant,
    results.filter((result) => result.variant === variant),
  );
}
