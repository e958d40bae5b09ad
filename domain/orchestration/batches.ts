/**
 * A workflow of three activities costs far more than one quick model call. So short attempts go in batches: one
 * workflow and one activity, which makes them one after another. A batch holds the slots of a single attempt, so
 * every limit stays exact.
 */
import type { Lane, PlannedAttempt, RunState } from './contract.js';

/** A batch starts no attempt after this long. The run's tally lags by up to as much. */
export const batchMs = 15_000;

/** Attempts that turn out to take longer get workflows of their own, where operators can find them. */
const longMs = 10_000;
/** Offered even where fewer would fit, so that a slow start does not keep batches small. */
const usualSize = 16;

/** The attempts to start with `first`, taken from its lane. One alone gets a workflow of its own. */
export function takeAttempts(
  state: RunState,
  lane: Lane,
  first: PlannedAttempt,
  now: number,
): PlannedAttempt[] {
  const alike = first.short
    ? lane.ready.filter(({ short }) => short).slice(0, batchSize(state, first, now))
    : [first];
  const taken = new Set(alike);
  lane.ready = lane.ready.filter((attempt) => !taken.has(attempt));
  return alike;
}

/** As many as fit in a batch's time, and no more than one slot's share of what is left, so that all end together. */
function batchSize(state: RunState, { holds }: PlannedAttempt, now: number): number {
  const { paceMs, tally, batches = {}, concurrency, limits, lowWater = 0 } = state;
  const pace = paceMs?.[holds.join()];
  if (pace !== undefined && pace > longMs) return 1;
  const fitting = Math.max(batchMs / Math.max(pace ?? batchMs, 1), usualSize);
  // Batches under way report only when they end, so what they have made by now is an estimate.
  const madeInBatches = Object.values(batches).reduce(
    (count, { attempts, startedAt }) =>
      count + Math.min(attempts, (now - startedAt) / Math.max(pace ?? Infinity, 1)),
    0,
  );
  const left = tally.planned - tally.pass - tally.fail - tally.error - tally.unscored - madeInBatches;
  const slots = Math.min(concurrency, ...holds.map((hold) => limits[hold] ?? 1));
  // A pause brings all of them back into the run's state, which must fit a payload: five pages of the plan do.
  const mostOut = 10 * lowWater;
  return Math.max(2, Math.ceil(Math.min(fitting, left / slots, mostOut / slots)));
}

export function notePace(state: RunState, holds: string[], ms: number): void {
  const known = state.paceMs?.[holds.join()] ?? ms;
  state.paceMs = { ...state.paceMs, [holds.join()]: Math.round(0.75 * known + 0.25 * ms) };
}

/** What the cap leaves, less what batches under way may yet spend. Undefined with no cap. */
export function unclaimedUsd({ maxUsd, tally, batches = {} }: RunState): number | undefined {
  if (maxUsd === undefined) return undefined;
  return Object.values(batches).reduce((left, batch) => left - (batch.maxUsd ?? 0), maxUsd - tally.usd);
}
