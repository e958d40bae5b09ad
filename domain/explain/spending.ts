/** What an explanation's attempts are likely to cost, and so how many of them its cap allows. */
import type { AttemptId } from '../orchestration/attempt-ref.js';
import type { Selection } from '../report/selection.js';
import { paidUsd } from '../runs/ledger.js';
import { cellKey } from '../runs/timings.js';

/**
 * The most that an attempt is expected to cost: the parent's dearest at that case, times the most by which this
 * variant has yet outdone the parent. Null where a price is unknown.
 */
export function costGuess({ run, results }: Selection): (id: Omit<AttemptId, 'attempt'>) => number | null {
  const inParent = new Map(
    run.explain?.subjects.flatMap(({ variant, cases }) =>
      cases.map((each) => [cellKey({ ...each, variant }), each.usd]),
    ),
  );
  const usual = new Map<string, number | null>();
  const factors = new Map<string, number>();
  for (const start of run.fork?.starts ?? []) {
    usual.set(
      cellKey(start),
      inParent.get(cellKey({ case: start.case, variant: start.from.variant })) ?? null,
    );
    factors.set(start.variant, start.doublesBudget ? 2 : 1);
  }
  /** For a variant that costs something where its parent cost nothing. */
  const least = new Map<string, number>();
  for (const result of results) {
    const [before, paid] = [usual.get(cellKey(result)), paidUsd([result])];
    const [known, seen] = before ? [factors, paid / before] : [least, paid];
    known.set(result.variant, Math.max(known.get(result.variant) ?? 0, seen));
  }
  return (id) => {
    const before = usual.get(cellKey(id)) ?? null;
    return before === 0 ? (least.get(id.variant) ?? 0) : before && before * (factors.get(id.variant) ?? 1);
  };
}

/**
 * The first of these attempts that fit in what is left of the cap. A run's own cap lets the attempts under way
 * overshoot it, so an explanation starts only what it can pay for. A batch takes at most half of what is left,
 * and only one attempt of a variant whose cost has not been seen, since the guess can be far too low.
 */
export function affordable<Id extends AttemptId>(
  current: Selection,
  waiting: Id[],
  maxUsd: number | undefined,
): Id[] {
  if (maxUsd === undefined) return waiting;
  const left = maxUsd - paidUsd([...current.results, ...(current.unfinished ?? [])]);
  const guess = costGuess(current);
  const seen = new Set(current.results.map(({ variant }) => variant));
  const unseen = new Set<string>();
  let planned = 0;
  const end = waiting.findIndex((id, at) => {
    if (unseen.has(id.variant)) return true;
    if (!seen.has(id.variant)) unseen.add(id.variant);
    planned += guess(id) ?? 0;
    return left <= 0 || planned > (at === 0 ? left : left / 2);
  });
  return end < 0 ? waiting : waiting.slice(0, end);
}
