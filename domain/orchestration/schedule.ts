/** The run's decisions, as plain functions of its state: what may start, and when to pause or stop. */
import { variantIn } from './attempt-ref.js';
import type { AttemptSummary, Lane, PlannedAttempt, RunState, Steering } from './contract.js';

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
  const held = new Map<string, number>();
  for (const name of running.flat()) held.set(name, (held.get(name) ?? 0) + 1);
  const isFree = (name: string) => (held.get(name) ?? 0) < (state.limits[name] ?? 1);
  const candidates = state.lanes.flatMap((lane) => {
    const attempt = lane.ready.find((waiting) => waiting.holds.every(isFree) && isPrepared(waiting));
    return attempt ? [{ lane, attempt }] : [];
  });
  return candidates.sort((a, b) => a.attempt.rank - b.attempt.rank)[0];
}

/** Counts an attempt that has ended. One that was cancelled has no summary. */
export function settle(state: RunState, workflowId: string, summary: AttemptSummary | undefined): void {
  delete state.running[workflowId];
  if (!summary) return;
  state.tally[summary.outcome]++;
  state.tally.usd += summary.usd;
  const { fault } = summary;
  if (fault?.kind === 'credentials') state.end ??= { state: 'stopped', reason: fault.message };
  if (fault?.kind === 'provider') countProviderFault(state, variantIn(workflowId), fault.message);
  if (!fault) state.failing = state.failing.filter((variant) => variant !== variantIn(workflowId));
  enforceCap(state);
}

/** By variant, since the successes of one with another model, or none, say nothing of this provider. */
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
