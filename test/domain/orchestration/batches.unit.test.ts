import { expect, test } from 'vitest';
import { takeAttempts } from '../../../domain/orchestration/batches.js';
import { nextToStart, noteTime, settleBatch } from '../../../domain/orchestration/schedule.js';

const stateOf = (ready, more = {}) => ({
  lanes: [
    {
      ready: ready.map((attempt, rank) => ({ case: `c${rank}`, variant: 'v', holds: [], rank, ...attempt })),
    },
  ],
  tally: { planned: ready.length, pass: 0, fail: 0, error: 0, unscored: 0, usd: 0 },
  ...{ concurrency: 2, limits: {}, running: {}, failing: [], lowWater: 100 },
  ...more,
});
const short = (count) => Array(count).fill({ short: true });
const take = (state, now = 0) => takeAttempts(state, state.lanes[0], state.lanes[0].ready[0], now);

test.each([
  ['at first', 200, undefined, 16],
  ['of quick attempts', 200, 300, 50],
  ['near the end', 10, 100, 5],
  ['of attempts that turn out long', 200, 30_000, 1],
])('the size of a batch %s', (_, count, pace, size) => {
  expect(take(stateOf(short(count), { paceMs: { '': pace } }))).toHaveLength(size);
});

test('a batch is sized to end with the one under way', () => {
  const state = stateOf(short(100), { paceMs: { '': 100 }, batches: { b: { startedAt: 0, attempts: 60 } } });
  state.tally.planned = 160;
  // The other has made 40 by now and has 20 to go, so each slot has 60 more to make.
  expect(take(state, 4000)).toHaveLength(60);
});

test('what a batch did not get to goes back in order, and its faults count', () => {
  const state = stateOf(short(200), { running: { b: [] }, batches: { b: { startedAt: 0, attempts: 16 } } });
  const [, ...rest] = take(state);
  const made = [
    { variant: 'v', outcome: 'error', usd: 2, fault: { kind: 'credentials', message: 'No key' } },
  ];
  settleBatch(state, 'b', { made, rest });
  expect(state.lanes[0].ready.map(({ rank }) => rank)).toEqual(
    Array.from({ length: 199 }, (_, at) => at + 1),
  );
  expect(state).toMatchObject({ running: {}, tally: { error: 1, usd: 2 }, end: { state: 'stopped' } });
});

test('nothing starts on money that batches under way may spend', () => {
  const state = stateOf(short(10), {
    maxUsd: 10,
    running: { b: [] },
    batches: { b: { attempts: 5, maxUsd: 4 } },
  });
  expect(nextToStart(state, () => true)).toBeDefined();
  state.tally.usd = 6;
  expect(nextToStart(state, () => true)).toBeUndefined();
});

test('a run that learns its order ends within 6% of the ideal', () => {
  const seconds = [
    55, 180, 300, 150, 210, 150, 41, 44, 120, 31, 55, 41, 44, 72, 83, 101, 108, 52, 83, 163, 92, 88, 243, 297,
    94, 234, 172,
  ];
  const state = stateOf(
    [1, 2, 3, 4, 5].flatMap(() => seconds.map((_, cell) => ({ cell }))),
    { concurrency: 32 },
  );
  const ends = [];
  let now = 0;
  do {
    for (let next = nextToStart(state, () => true); next; next = nextToStart(state, () => true)) {
      const [attempt] = takeAttempts(state, next.lane, next.attempt, now);
      state.running[attempt.rank] = [];
      noteTime(state, attempt, null);
      ends.push({ attempt, at: now + seconds[attempt.cell] });
    }
    const { attempt, at } = ends.sort((a, b) => a.at - b.at).shift();
    now = at;
    delete state.running[attempt.rank];
    noteTime(state, attempt, seconds[attempt.cell]);
  } while (ends.length + state.lanes[0].ready.length > 0);
  expect(now / ((5 * seconds.reduce((sum, each) => sum + each)) / 32)).toBeLessThan(1.06);
});
