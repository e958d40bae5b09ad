/** The run's decisions, as plain functions of its state: what may start, and when to pause or stop. */
import { variantIn } from './attempt-ref.js';
import type { AttemptEnd, Lane, PlannedAttempt, RunState, SlotRequest, Steering } from './contract.js';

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
  return candidates.sort((a, b) => a.attempt.rank - b.attempt.rank)[0];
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
  const countedUsd = state.counted?.[workflowId] ?? 0;
  delete state.running[workflowId];
  delete state.counted?.[workflowId];
  if (state.line?.length) serveLine(state);
  state.tally.usd += Math.max(0, summary.usd - countedUsd);
  if (summary.outcome) state.tally[summary.outcome]++;
  const { fault } = summary;
  if (fault?.kind === 'credentials') state.end ??= { state: 'stopped', reason: fault.message };
  if (fault?.kind === 'provider') countProviderFault(state, variantIn(workflowId), fault.message);
  if (summary.outcome && !fault)
    state.failing = state.failing.filter((variant) => variant !== variantIn(workflowId));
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

export function enforceCap(state: RunState): void {
  if (state.maxUsd === undefined || state.tally.usd < state.maxUsd || !hasWaiting(state)) return;
  const reason = `It has spent $${state.tally.usd.toFixed(2)}, and its cap is $${state.maxUsd}`;
  state.pause ??= { by: 'cap', reason };
}
