/** The stopping rule. It follows from the stored results alone, so a run that is killed and resumed decides the same. */
import { z } from 'zod';
import { type Cell, cellsOf } from '../report/cell.js';
import { compareWithGate, gate } from '../report/gate.js';
import { verdict, worstVerdict } from '../report/gate-rules.js';
import type { Selection } from '../report/selection.js';
import { sum } from '../statistics/descriptive.js';
import { couldDecide, criticalValue } from '../statistics/looks.js';
import { dueBy, lookReached, looksOf, type UntilDecided } from './looks.js';

export const decision = z.object({
  verdict: verdict.describe("The worst of its gates'"),
  look: z.int().describe('The look at which the run stopped'),
  looks: z.int(),
  gates: z.array(gate.extend({ baseline: z.string(), candidate: z.string() })),
});

export type Decision = z.infer<typeof decision>;

type Looking = Selection & { run: { untilDecided: UntilDecided } };

/**
 * The decision at the look that the run has reached, if that is where it stops: each gate is decided, or cannot
 * be. Undefined while the look lacks attempts, or later ones are worth making.
 */
export function decide(current: Looking, baseline: Selection = current): Decision | undefined {
  const { run, results } = current;
  const { pairs, rules, looks } = run.untilDecided;
  const look = lookReached(run, results);
  const due = dueBy(run, look);
  const made = results.filter(({ extra }) => !extra).length;
  if (made < sum(run.cases.map(({ id }) => due(id))) * run.suite.variants.length) return undefined;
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

type Side = Selection & { variant: string };

/** Whether the attempts up to any later look could decide this pair's gate. */
function isWorthGoingOn({ run, results }: Looking, baseline: Side, candidate: Side): boolean {
  const { rules, looks } = run.untilDecided;
  const [before, after] = [cellsOfSide(baseline), cellsOfSide(candidate)];
  const isLost = (cells: Map<string, Cell>, { run: { suite } }: Side) => {
    const shared = [...cells].filter(([id]) => before.has(id) && after.has(id));
    const gaps = sum(shared.map(([, { errors, unscored }]) => errors + unscored));
    return gaps / (shared.length * suite.attempts) > rules.maxErrors;
  };
  if (isLost(before, baseline) || isLost(after, candidate)) return false;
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
