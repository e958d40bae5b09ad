/** The run's decisions, as plain functions of its state: what may start, and when to pause or stop. */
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
  if (fault?.kind === 'provider' && ++state.providerFaultsInARow >= providerFaultsBeforePause) {
    const reason = `The provider failed ${state.providerFaultsInARow} attempts in a row. ${fault.message}`;
    state.pause ??= { by: 'provider', reason };
  }
  if (!fault) state.providerFaultsInARow = 0;
  enforceCap(state);
}

export function steer(state: RunState, { paused, concurrency, maxUsd }: Steering): void {
  state.concurrency = concurrency ?? state.concurrency;
  state.maxUsd = maxUsd ?? state.maxUsd;
  if (paused) state.pause = { by: 'operator', reason: 'Paused by an operator' };
  if (paused === false) state.providerFaultsInARow = 0;
  if (paused === false || state.pause?.by === 'cap') state.pause = undefined;
  enforceCap(state);
}

export function enforceCap(state: RunState): void {
  if (state.maxUsd === undefined || state.tally.usd < state.maxUsd || !hasWaiting(state)) return;
  const reason = `It has spent $${state.tally.usd.toFixed(2)}, and its cap is $${state.maxUsd}`;
  state.pause ??= { by: 'cap', reason };
}
