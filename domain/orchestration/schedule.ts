/** The run's decisions, as plain functions of its state: what may start, and when to pause or stop. */
import { variantIn } from './attempt-ref.js';
import { notePace, unclaimedUsd } from './batches.js';
import type {
  AttemptEnd,
  BatchSummary,
  Lane,
  PlannedAttempt,
  RunState,
  SlotRequest,
  Steering,
  SteeringMemo,
} from './contract.js';

const providerFaultsBeforePause = 10;

export function hasWaiting(state: RunState): boolean {
  return state.lanes.some((lane) => lane.ready.length > 0 || lane.next !== undefined);
}

/** The best-ranked attempt that is prepared and that every limit allows, if any may start. */
export function nextToStart(
  state: RunState,
  isPrepared: (attempt: PlannedAttempt) => boolean,
): { lane: Lane; attempt: PlannedAttempt } | undefined {
  const running = Object.values(state.running);
  if (state.end || state.pause || running.length >= state.concurrency) return undefined;
  if (Object.keys(state.batches ?? {}).length > 0 && (unclaimedUsd(state) ?? 1) <= 0) return undefined;
  const inOrder = startingOrder(state);
  if (state.seenMs) for (const lane of state.lanes) lane.ready.sort(inOrder);
  const isFree = freeSlots(state);
  const reserving = state.lanes.flatMap(({ ready: [first] }) =>
    first?.reserves && isPrepared(first) ? [first] : [],
  );
  const mayTake = (hold: string, { rank }: PlannedAttempt) =>
    isFree(hold, reserving.some((other) => other.rank < rank && other.holds.includes(hold)) ? 1 : 0);
  const candidates = state.lanes.flatMap((lane) => {
    const attempt = lane.ready.find(
      (waiting) =>
        waiting.holds.every((hold) => mayTake(hold, waiting)) && (state.fair || isPrepared(waiting)),
    );
    return attempt && isPrepared(attempt) ? [{ lane, attempt }] : [];
  });
  return candidates.sort((a, b) => inOrder(a.attempt, b.attempt))[0];
}

/**
 * The plan's order, unless the run is learning one. Then each case is started once, then those whose first attempt
 * is still going, which must be long, and then the longest seen. So the run does not end waiting for a long one.
 */
function startingOrder({ seenMs = {} }: RunState): (a: PlannedAttempt, b: PlannedAttempt) => number {
  const urgency = ({ cell }: PlannedAttempt): number => {
    const seen = cell === undefined ? undefined : seenMs[cell];
    return seen === undefined ? Number.MAX_SAFE_INTEGER : (seen ?? Number.MAX_SAFE_INTEGER - 1);
  };
  return (a, b) => urgency(b) - urgency(a) || a.rank - b.rank;
}

/** `ms` is null for an attempt that has just started. */
export function noteTime(state: RunState, { cell }: PlannedAttempt, ms: number | null): void {
  if (cell === undefined) return;
  state.seenMs ??= {};
  const seen = state.seenMs[cell] ?? null;
  state.seenMs[cell] = ms === null ? seen : Math.max(seen ?? 0, ms);
}

/** Whether a limited thing has a slot that no attempt holds just now, besides those that are `reserved`. */
function freeSlots({ running, limits }: RunState): (hold: string, reserved?: number) => boolean {
  const held = new Map<string, number>();
  for (const hold of Object.values(running).flat()) held.set(hold, (held.get(hold) ?? 0) + 1);
  return (hold, reserved = 0) => (held.get(hold) ?? 0) + reserved < (limits[hold] ?? 1);
}

/** Puts an attempt under way in line for a slot, or takes the slot back from it. */
export function requestSlot(state: RunState, request: SlotRequest): void {
  const { workflowId, hold, wanted } = request;
  const holds = state.running[workflowId];
  if (!holds) return;
  if (!wanted) {
    state.running[workflowId] = holds.filter((each) => each !== hold);
    state.line = state.line?.filter((each) => each.workflowId !== workflowId || each.hold !== hold);
  } else if (placeInLine(state, request) < 0) state.line = [...(state.line ?? []), request];
  serveLine(state);
}

/** 0 where the attempt holds the slot, its place from 1 where it waits for it, and -1 otherwise. */
export function placeInLine({ running, line = [] }: RunState, { workflowId, hold }: SlotRequest): number {
  if (running[workflowId]?.includes(hold)) return 0;
  const at = line.filter((each) => each.hold === hold).findIndex((each) => each.workflowId === workflowId);
  return at < 0 ? -1 : at + 1;
}

/** A freed slot goes to an attempt that is under way before it goes to one that has yet to start. */
function serveLine(state: RunState): void {
  let isFree = freeSlots(state);
  state.line = state.line?.filter(({ workflowId, hold }) => {
    const holds = state.running[workflowId];
    if (!holds || !isFree(hold)) return holds !== undefined;
    state.running[workflowId] = [...holds, hold];
    isFree = freeSlots(state);
    return false;
  });
}

/** Counts an attempt that has ended. One that was cancelled has no outcome, though it may have spent. */
export function settle(state: RunState, workflowId: string, summary: AttemptEnd): void {
  const usd = Math.max(0, summary.usd - (state.counted?.[workflowId] ?? 0));
  release(state, workflowId);
  count(state, variantIn(workflowId), { ...summary, usd });
}

/** Counts what a batch made, and puts the rest back in line. */
export function settleBatch(state: RunState, workflowId: string, { made, rest, meanMs }: BatchSummary): void {
  const holds = state.running[workflowId] ?? [];
  release(state, workflowId);
  if (meanMs !== undefined) notePace(state, holds, meanMs);
  if (rest.length > 0) {
    const own = state.lanes.find(({ ready: [first] }) => first?.holds.join() === holds.join());
    const lane = own ?? state.lanes.find(({ ready, next }) => ready.length === 0 && next === undefined);
    if (lane) lane.ready = [...rest, ...lane.ready].sort((a, b) => a.rank - b.rank);
    else state.lanes.push({ ready: rest });
  }
  for (const summary of made) count(state, summary.variant, summary);
  enforceCap(state);
}

function release(state: RunState, workflowId: string): void {
  delete state.running[workflowId];
  delete state.counted?.[workflowId];
  delete state.batches?.[workflowId];
  if (state.line?.length) serveLine(state);
}

function count(state: RunState, variant: string, { outcome, usd, fault }: AttemptEnd): void {
  state.tally.usd += usd;
  if (outcome) state.tally[outcome]++;
  if (fault?.kind === 'credentials') state.end ??= { state: 'stopped', reason: fault.message };
  if (fault?.kind === 'provider') countProviderFault(state, variant, fault.message);
  if (outcome && !fault) state.failing = state.failing.filter((each) => each !== variant);
  enforceCap(state);
}

/**
 * Faults are counted by variant, because a success of a variant that uses another model says nothing about this
 * provider.
 */
function countProviderFault(state: RunState, variant: string, message: string): void {
  state.failing.push(variant);
  const inARow = state.failing.filter((each) => each === variant).length;
  if (inARow < providerFaultsBeforePause || !hasWaiting(state)) return;
  state.pause ??= { by: 'provider', reason: `The provider failed ${inARow} attempts in a row. ${message}` };
}

export function steer(state: RunState, { paused, concurrency, maxUsd }: Steering): void {
  state.concurrency = concurrency ?? state.concurrency;
  state.maxUsd = maxUsd ?? state.maxUsd;
  if (paused) state.pause = { by: 'operator', reason: 'Paused by an operator' };
  if (paused === false) state.failing = [];
  if (paused === false || state.pause?.by === 'cap') state.pause = undefined;
  enforceCap(state);
}

export function steeringOf({ pause, concurrency, maxUsd }: RunState): SteeringMemo {
  return { pause, concurrency, maxUsd };
}

export function enforceCap(state: RunState): void {
  if (state.maxUsd === undefined || state.tally.usd < state.maxUsd || !hasWaiting(state)) return;
  const reason = `It has spent $${state.tally.usd.toFixed(2)}, and its cap is $${state.maxUsd}`;
  state.pause ??= { by: 'cap', reason };
}
