import fc from 'fast-check';
import { expect, it } from 'vitest';
import { attemptWorkflowId, variantIn } from '../../../domain/orchestration/attempt-ref.js';
import {
  hasWaiting,
  nextToStart,
  placeInLine,
  requestSlot,
  settle,
  steer,
} from '../../../domain/orchestration/schedule.js';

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

it('gives a freed slot to the judge that has waited longest, ahead of an attempt that has yet to start', () => {
  const attempts = [
    planned('v', 0, ['model:m']),
    planned('w', 1),
    planned('w', 2),
    planned('v', 3, ['model:m']),
  ];
  const state = stateOf([...attempts], { concurrency: 4, limits: { 'model:m': 1 } });
  while (startNext(state));
  const [agent, first, second] = attempts.map((each) => ({
    workflowId: idOf(each),
    hold: 'model:m',
    wanted: true,
  }));
  const places = () => [agent, first, second].map((request) => placeInLine(state, request));
  for (const request of [first, second, first]) requestSlot(state, request);
  expect(places()).toEqual([0, 1, 2]);
  requestSlot(state, { ...agent, wanted: false });
  expect([places(), startNext(state)]).toEqual([[-1, 0, 1], undefined]);
  settle(state, first.workflowId, passed);
  expect(places()).toEqual([-1, -1, 0]);
});

it("keeps a workflow's id within Temporal's 255 bytes, and distinct, for the longest ids allowed", () => {
  const runId = 'r'.repeat(100);
  const names = ['a', '語', '/', '😀'].flatMap((unit) =>
    ['1', '2'].map((end) => unit.repeat(199 / unit.length) + end),
  );
  const ids = [...names, 'short'].flatMap((name) =>
    [...names, 'short'].map((variant) => attemptWorkflowId({ runId, case: name, variant, attempt: 2000 })),
  );
  expect(Math.max(...ids.map((id) => Buffer.byteLength(id)))).toBe(255);
  expect(new Set(ids).size).toBe(81);
  expect(new Set(ids.map(variantIn)).size).toBe(9);
  expect(ids.at(-1)).toBe(`run/${runId}/short/short/2000`);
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

it('an attempt that needs two models gets both at once, and is not kept waiting by those that need one', () => {
  const team = { ...planned('team', 2, ['model:a', 'model:b']), reserves: true };
  const lane = (variant, ranks) => ({
    ready: ranks.map((rank) => planned(variant, rank, [`model:${variant}`])),
  });
  const state = stateOf([], {
    lanes: [lane('a', [0, 3]), lane('b', [1, 4]), { ready: [team] }],
    concurrency: 9,
  });
  const [a, b] = [startNext(state), startNext(state)];
  settle(state, idOf(a), passed);
  expect(startNext(state)).toBeUndefined();
  settle(state, idOf(b), passed);
  expect([startNext(state), startNext(state)]).toEqual([team, undefined]);
  settle(state, idOf(team), passed);
  expect([startNext(state).rank, startNext(state).rank]).toEqual([3, 4]);
});
