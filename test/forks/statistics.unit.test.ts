import { describe, expect, it } from 'vitest';
import { rescuesOf } from '../../domain/explain/rescues.js';
import { affordable } from '../../domain/explain/spending.js';
import { searchState } from '../../domain/explain/step-search.js';
import { onCasesLikeThese, onWeightedCases } from '../../domain/statistics/difference.js';
import { chanceOfSoManyPasses } from '../../domain/statistics/stratified.js';
import { noUsage } from '../../domain/trace/usage.js';
import { seeded, simulateSearch } from './planted.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const shareOf = (items, holds) => items.filter(holds).length / items.length;
const pair = (before, after, scored) => ({
  baseline: { passes: before, scored },
  candidate: { passes: after, scored },
});

it('gives the exact chance of so many passes', () => {
  expect(chanceOfSoManyPasses([pair(0, 5, 5)])).toBeCloseTo(1 / 252, 10);
  expect(chanceOfSoManyPasses([pair(1, 3, 4)])).toBeCloseTo(17 / 70, 10);
  // A sign test of six wins and one loss, which ties do not move.
  const cases = [...times(6, () => pair(0, 1, 1)), pair(1, 0, 1), pair(1, 1, 1), pair(0, 0, 1)];
  expect(chanceOfSoManyPasses(cases)).toBeCloseTo(8 / 128, 10);
  expect(chanceOfSoManyPasses(times(5000, (at) => pair(at % 2, 1 - (at % 2), 1)))).toBeCloseTo(0.5056, 4);
});

it('weighs cases, and with equal weights is the interval of a report', () => {
  const differences = [1, 0, 0, 0.5, -0.5];
  expect(onWeightedCases(differences.map((difference) => ({ difference, weight: 3 })))).toEqual(
    onCasesLikeThese(differences),
  );
  expect(
    onWeightedCases([
      { difference: 1, weight: 3 },
      { difference: 0, weight: 1 },
    ]).value,
  ).toBe(0.75);
});

/** A case is its chance of passing with each remedy that applies. A run of three attempts picks the failures. */
function explained(chances, random, isMade = () => true) {
  const cases = chances
    .map((arms, at) => ({
      arms,
      case: `c${at}`,
      failures: times(3, random).filter((draw) => draw >= arms.control),
    }))
    .filter(({ failures }) => failures.length > 0);
  const starts = cases.flatMap((each) =>
    Object.entries(each.arms).map(([variant, chance]) => ({ case: each.case, variant, chance })),
  );
  const ids = [...new Set(starts.map(({ variant }) => variant))].filter((id) => id !== 'control');
  const subject = {
    variant: 'v',
    control: 'control',
    cases,
    notes: [],
    remedies: ids.map((id) => ({ id, variant: id })),
  };
  const results = starts.filter(isMade).flatMap((start) =>
    times(2, () => ({
      ...start,
      outcome: random() < start.chance ? 'pass' : 'fail',
      agent: noUsage,
      judge: noUsage,
    })),
  );
  const [found] = rescuesOf({ run: { explain: { subjects: [subject] }, fork: { starts } }, results });
  const truth = (id) =>
    cases.reduce(
      (sum, { arms, failures }) => sum + failures.length * ((arms[id] ?? arms.control) - arms.control),
      0,
    ) / found.failures;
  return Object.fromEntries(found.remedies.map((each) => [each.id, { ...each, truth: truth(each.id) }]));
}

describe('remedies', () => {
  const planted = [
    ...times(10, () => ({ control: 0.05, files: 0.9, idle: 0.05 })),
    ...times(10, () => ({ control: 0, files: 0, idle: 0, budget: 0.9 })),
    ...times(10, () => ({ control: 0.5, files: 0.5, idle: 0.5 })),
    ...times(10, () => ({ control: 0, files: 0, idle: 0 })),
  ];
  const covers = ({ rescued, truth }) => rescued.low <= truth && truth <= rescued.high;

  it('get their planted shares within their intervals, and credit only where they help', () => {
    const random = seeded(1);
    const runs = times(200, () => explained(planted, random));
    for (const id of ['files', 'budget', 'idle'])
      expect(shareOf(runs, (run) => covers(run[id]))).toBeGreaterThan(0.94);
    for (const id of ['files', 'budget'])
      expect(shareOf(runs, (run) => run[id].beyondLuck)).toBeGreaterThan(0.9);
    expect(shareOf(runs, ({ idle }) => idle.beyondLuck)).toBeLessThan(0.04);
  });

  it('are not credited with random failures, though half of those pass on a second go, however many are tried', () => {
    const random = seeded(2);
    const flaky = times(40, () => ({ control: 0.5, a: 0.5, b: 0.5, c: 0.5, d: 0.5, e: 0.5 }));
    const runs = times(200, () => Object.values(explained(flaky, random)));
    expect(shareOf(runs, (run) => run.some(({ beyondLuck }) => beyondLuck))).toBeLessThan(0.04);
    expect(shareOf(runs.flat(), covers)).toBeGreaterThan(0.93);
  });

  it('keep their share, with a wider interval, where a cap left half of the cases untried', () => {
    const sure = times(40, (at) => (at < 10 ? { control: 0, budget: 1 } : { control: 0 }));
    const whole = explained(sure, seeded(3)).budget;
    const half = explained(sure, seeded(3), (start) => Number(start.case.slice(1)) % 2 === 0).budget;
    expect([whole.rescued.value, half.rescued.value]).toEqual([0.25, 0.25]);
    expect(half).toMatchObject({ appliesTo: 30, measuredOn: 15 });
    expect(half.rescued.high).toBeGreaterThan(whole.rescued.high);
    expect(
      explained(sure, seeded(3), ({ variant }) => variant === 'control').budget.rescued.value,
    ).toBeNull();
  });
});

describe('the search for a step', () => {
  it('names a fatal step nine times in ten, for under half of five attempts at every step', () => {
    const random = seeded(4);
    const searches = times(60, (at) => ({
      planted: (at % 30) + 1,
      ...simulateSearch((kept) => (kept <= at % 30 ? 0.6 : 0), random),
    }));
    expect(shareOf(searches, ({ step, planted }) => step === planted)).toBeGreaterThanOrEqual(0.9);
    expect(searches.reduce((sum, { calls }) => sum + calls, 0) / 60).toBeLessThan((5 * 465) / 2);
  });

  it('says no single step where the chance only dwindles', () => {
    const random = seeded(5);
    const searches = times(40, () => simulateSearch((kept) => 0.9 * (1 - kept / 30), random));
    expect(shareOf(searches, ({ state }) => state === 'no_single_step')).toBeGreaterThanOrEqual(0.95);
  });

  it('takes no sample of the search for proof, and gives up on errors', () => {
    const fresh = { passes: 1, scored: 2 };
    const telling = [
      ...times(10, () => ({ at: 6, outcome: 'pass' })),
      ...times(10, () => ({ at: 7, outcome: 'fail' })),
    ];
    const { state, next } = searchState(30, fresh, telling);
    expect([state, ...new Set(next.map(({ at, confirms }) => `${at} ${confirms}`))]).toEqual([
      'open',
      '6 7',
      '7 7',
    ]);
    expect(
      searchState(
        30,
        fresh,
        times(3, () => ({ at: 9, outcome: 'error' })),
      ),
    ).toEqual({ state: 'error' });
  });
});

it('starts only what the cap can pay for, and learns that a variant is dearer than its parent', () => {
  const from = { variant: 'v', attempt: 1 };
  const run = {
    explain: { subjects: [{ variant: 'v', cases: [{ case: 'a', usd: 1 }] }] },
    fork: { starts: [{ case: 'a', variant: 'strong', from }] },
  };
  const waiting = times(50, (attempt) => ({ case: 'a', variant: 'strong', attempt }));
  const paid = (usd) => [{ ...waiting[0], agent: { ...noUsage, usd }, judge: noUsage }];
  const count = (results, cap) => affordable({ run, results }, waiting, cap).length;
  expect([count([], 100), count(paid(10), 100), count(paid(10), 20), count(paid(10), 19)]).toEqual([
    1, 4, 1, 0,
  ]);
});
