import fc from 'fast-check';
import { expect, it } from 'vitest';
import { attemptWorkflowId } from '../../domain/orchestration/attempt-ref.js';
import { hasWaiting, nextToStart, settle, steer } from '../../domain/orchestration/schedule.js';

const idOf = (attempt) => attemptWorkflowId({ runId: 'r', ...attempt });
const planned = (variant, rank, holds = []) => ({
  case: 'a/b',
  variant,
  attempt: rank + 1,
  rank,
  holds,
  machine: false,
});
const passed = { outcome: 'pass', usd: 1 };
const providerDown = { outcome: 'error', usd: 0, fault: { kind: 'provider', message: 'It answered 500' } };

function stateOf(attempts, more = {}) {
  const tally = { planned: attempts.length, pass: 0, fail: 0, error: 0, unscored: 0, usd: 0 };
  return {
    lanes: [{ ready: attempts }],
    tally,
    concurrency: 1,
    limits: {},
    running: {},
    failing: [],
    ...more,
  };
}

function startNext(state) {
  const next = nextToStart(state, () => true);
  if (!next) return undefined;
  next.lane.ready.splice(next.lane.ready.indexOf(next.attempt), 1);
  state.running[idOf(next.attempt)] = next.attempt.holds;
  return next.attempt;
}

/** One at a time, until the run ends or pauses. */
function play(state, summaryOf) {
  for (let attempt = startNext(state); attempt; attempt = startNext(state))
    settle(state, idOf(attempt), summaryOf(attempt));
}

it('makes every attempt, and exceeds no limit, in whatever order attempts end', () => {
  const holds = fc.array(fc.subarray(['model:a', 'model:b', 'lock:x']), { maxLength: 30 });
  const limit = fc.integer({ min: 1, max: 5 });
  const property = fc.property(
    holds,
    limit,
    limit,
    fc.infiniteStream(fc.nat()),
    (all, concurrency, a, picks) => {
      const limits = { 'model:a': a, 'model:b': 2, 'lock:x': 1 };
      const state = stateOf(
        all.map((held, rank) => planned('v', rank, held)),
        { concurrency, limits },
      );
      while (hasWaiting(state) || Object.keys(state.running).length > 0) {
        while (startNext(state));
        const running = Object.keys(state.running);
        expect(running.length).toBeLessThanOrEqual(concurrency);
        for (const [name, most] of Object.entries(limits)) {
          expect(
            Object.values(state.running).filter((held) => held.includes(name)).length,
          ).toBeLessThanOrEqual(most);
        }
        settle(state, running[picks.next().value % running.length], passed);
      }
      expect(state.tally.pass).toBe(all.length);
    },
  );
  fc.assert(property, { seed: 1 });
});

it('pauses at its cap, and goes on only when the cap is raised', () => {
  const state = stateOf(
    Array.from({ length: 5 }, (_, rank) => planned('v', rank)),
    { maxUsd: 2 },
  );
  play(state, () => passed);
  steer(state, { paused: false });
  expect([state.tally.pass, state.pause.by]).toEqual([2, 'cap']);
  steer(state, { maxUsd: 5 });
  play(state, () => passed);
  expect([state.tally.pass, state.pause]).toEqual([5, undefined]);
});

it("pauses when one variant's provider keeps failing, though another variant's attempts succeed in between", () => {
  const state = stateOf(
    Array.from({ length: 40 }, (_, rank) => planned(rank % 2 ? 'model/a' : 'ceiling', rank)),
  );
  play(state, ({ variant }) => (variant === 'ceiling' ? passed : providerDown));
  expect(state.pause).toEqual({
    by: 'provider',
    reason: 'The provider failed 10 attempts in a row. It answered 500',
  });
  expect(state.tally).toMatchObject({ pass: 10, error: 10 });
});

it('does not pause for failures that are not in a row, or with nothing left to hold back', () => {
  const state = stateOf(Array.from({ length: 20 }, (_, rank) => planned('v', rank)));
  play(state, ({ rank }) => (rank === 9 ? passed : providerDown));
  expect([state.pause, state.tally.error]).toEqual([undefined, 19]);
});
