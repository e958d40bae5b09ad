/** The searches of one explanation, and the probes that they want next. */
import { tallyOf } from '../forks/fork-result.js';
import { attemptName } from '../orchestration/attempt-ref.js';
import { groupBy } from '../report/group.js';
import type { Selection } from '../report/selection.js';
import type { AttemptResult } from '../runs/result.js';
import { cellKey } from '../runs/timings.js';
import type { Probe } from './records.js';
import { type SearchState, searchState } from './step-search.js';

/** A run that explains another, as far as it has come. */
export interface Explaining extends Selection {
  probes: Probe[];
}

export interface Search {
  case: string;
  from: Probe['from'];
  /** The variant that makes its probes. */
  control: string;
  calls: number;
  made: (Probe & AttemptResult)[];
  state(): SearchState;
}

/** Searches go on in step. Only so many are open at once, so that a cap cuts few of them short. */
const openAtOnce = 8;

/**
 * One for each failed attempt at a case where another attempt has passed. Every case has a turn before any has a
 * second, and among them the case that passes most often goes first, since a fall is cheapest to find there.
 */
export function searchesOf({ run, results, probes }: Explaining): Search[] {
  const byCell = groupBy(results, cellKey);
  const byName = new Map(results.map((result) => [attemptName(result), result]));
  const bySource = groupBy(probes, (probe) => attemptName({ case: probe.case, ...probe.from }));
  const searches = (run.explain?.subjects ?? []).flatMap(({ variant, control, cases }) =>
    cases.flatMap(({ case: id, failures, passes }) => {
      const own = tallyOf(
        (byCell.get(cellKey({ case: id, variant: control })) ?? []).filter(({ extra }) => !extra),
      );
      const fresh = { passes: own.passes + passes, scored: own.scored + passes + failures.length - 1 };
      if (fresh.passes === 0) return [];
      return failures.flatMap(({ attempt, calls }, turn) => {
        if (calls === 0) return [];
        const made = (bySource.get(attemptName({ case: id, variant, attempt })) ?? []).flatMap((probe) => {
          const result = byName.get(attemptName(probe));
          return result ? { ...probe, ...result } : [];
        });
        const state = () => searchState(calls, fresh, made);
        const search = { case: id, from: { variant, attempt }, control, calls, made, state };
        return { search, turn, rate: fresh.passes / fresh.scored };
      });
    }),
  );
  return searches.sort((a, b) => a.turn - b.turn || b.rate - a.rate).map(({ search }) => search);
}

/** Empty once every search has ended. Ask only when all earlier probes have their results. */
export function nextProbes(current: Explaining): Probe[] {
  const counts = new Map([...groupBy(current.probes, cellKey)].map(([key, made]) => [key, made.length]));
  const batches: Probe[][] = [];
  for (const search of searchesOf(current)) {
    const now = search.state();
    if (now.state !== 'open') continue;
    const cell = { case: search.case, variant: search.control };
    const earlier = counts.get(cellKey(cell)) ?? 0;
    counts.set(cellKey(cell), earlier + now.next.length);
    const first = current.run.suite.attempts + earlier + 1;
    batches.push(
      now.next.map((sample, index) => ({ ...cell, attempt: first + index, from: search.from, ...sample })),
    );
    if (batches.length === openAtOnce) break;
  }
  return batches.flat();
}
