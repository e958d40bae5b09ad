/** How a run that stops once its gate is decided divides its attempts among its looks. */
import { xoroshiro128plus } from 'pure-rand';
import { sum } from '../statistics/descriptive.js';
import { lookCount, lookOfPlace } from '../statistics/looks.js';
import type { RunRecord } from './run.js';
import type { UntilDecided } from './until-decided.js';

interface Looking {
  suite: { attempts: number };
  untilDecided?: UntilDecided;
}

type Attempt = { case: string; attempt: number };

/** A new run, set to stop early. It makes no extra attempts, which cost money and cannot move a gate. */
export function stoppingEarly(run: RunRecord, gate: Omit<UntilDecided, 'looks' | 'caseOrder'>): RunRecord {
  return {
    ...run,
    suite: { ...run.suite, extraAttempts: 0 },
    order: 'fair',
    untilDecided: { ...gate, ...planLooks(run) },
  };
}

/**
 * The looks of a new run. Its id seeds the order of its cases.
 * @public bench/statistics.mjs simulates with it.
 */
export function planLooks(run: {
  id: string;
  suite: { attempts: number };
  cases: { id: string }[];
}): Pick<UntilDecided, 'looks' | 'caseOrder'> {
  const looks = lookCount(run.cases.length, run.suite.attempts);
  if (run.suite.attempts > 1 || looks === 1) return { looks };
  const random = xoroshiro128plus(
    [...run.id].reduce((seed, each) => (seed * 31 + each.charCodeAt(0)) | 0, 0),
  );
  // The first numbers from similar seeds are alike.
  random.unsafeJump?.();
  const keyed = run.cases.map(({ id }) => ({ id, key: random.unsafeNext() }));
  return { looks, caseOrder: keyed.sort((a, b) => a.key - b.key).map(({ id }) => id) };
}

/** An ordinary run is looked at once, at its end. */
export function looksOf(...runs: Looking[]): number {
  return Math.max(...runs.map((run) => run.untilDecided?.looks ?? 1));
}

/** Gives the look, from 1, that an attempt is made for. */
export function lookFinder(run: Looking): (attempt: Attempt) => number {
  const [looks, order] = [looksOf(run), run.untilDecided?.caseOrder];
  if (!order) return ({ attempt }) => lookOfPlace(attempt, run.suite.attempts, looks);
  const places = new Map(order.map((id, at) => [id, at + 1]));
  return (attempt) => lookOfPlace(places.get(attempt.case) ?? order.length, order.length, looks);
}

/** The last look that has any result. */
export function lookReached(run: Looking, results: readonly (Attempt & { extra: boolean })[]): number {
  const lookOf = lookFinder(run);
  return results.reduce((look, result) => (result.extra ? look : Math.max(look, lookOf(result))), 1);
}

/** Gives how many of a variant's attempts at a case are due by `look`. */
export function dueBy(run: Looking, look: number): (caseId: string) => number {
  if (!run.untilDecided?.caseOrder) return () => Math.floor((look * run.suite.attempts) / looksOf(run));
  const lookOf = lookFinder(run);
  return (caseId) => (lookOf({ case: caseId, attempt: 1 }) <= look ? 1 : 0);
}

/** The attempts of each variant that come after `look`. */
export function sparedAfter(run: RunRecord, look: number): number {
  const due = dueBy(run, look);
  return sum(run.cases.map(({ id }) => run.suite.attempts - due(id)));
}
