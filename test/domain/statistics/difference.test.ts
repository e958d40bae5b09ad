import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { fisher } from '../../../domain/statistics/fisher.js';
import { increaseOf } from '../../../domain/statistics/increase.js';
import { attemptsToPass, chancesOf, mixedRates, ratesLike } from '../../../domain/statistics/power.js';

test.each([
  [0, 6, 6, 6, 2 / 924],
  [3, 3, 0, 3, 0.1],
  [3, 4, 1, 4, 34 / 70],
  [1, 10, 11, 14, 0.002759],
  [1, 1, 0, 1, 1],
])("Fisher's test of %i of %i against %i of %i", (a, of, b, outOf, p) => {
  const pair = { baseline: { passes: a, scored: of }, candidate: { passes: b, scored: outOf } };
  expect(fisher(pair)).toBeCloseTo(p, 6);
});

test('an increase is a ratio of totals, and is undefined from nothing', () => {
  const { value, low, high } = increaseOf([
    [1, 2],
    [2, 3],
    [3, 4],
  ]);
  // The residuals are 0.5, 0 and -0.5, and t for 2 degrees of freedom is 4.3027.
  const reach = (4.3027 * 0.5 * Math.sqrt(3)) / 9;
  expect([value, low, high]).toEqual(
    [0, -reach, reach].map((by) => expect.closeTo(1.5 * Math.exp(by) - 1, 3)),
  );
  expect([increaseOf([[0, 1]]).value, increaseOf([[0, 0]]).high, increaseOf([[1, 2]]).low]).toEqual([
    null,
    0,
    null,
  ]);
});

describe('the forecast', () => {
  test.each([
    [32, 0.28],
    [100, 0.67],
  ])('passes an unchanged mixed suite of %i x 3 about %f of the time', (cases, chance) => {
    expect(
      Math.abs(
        chancesOf({ rates: mixedRates(cases), isAssumed: true, attempts: 3, margin: 0.05 }).pass - chance,
      ),
    ).toBeLessThan(0.05);
  });

  test('finds the attempts that a margin needs, or that none would do', () => {
    // With no luck, the interval reaches 1.96 * sqrt(2) / (10 * attempts + 2), which is under 0.05 from 6 on.
    const solid = { rates: Array(10).fill(1), attempts: 1 };
    expect([0.05, 0].map((margin) => attemptsToPass({ ...solid, margin }))).toEqual([6, null]);
  });

  test('does not take cases that were tried once for solid ones', () => {
    const tallies = (scored) => [scored, 0].map((passes) => ({ passes, scored }));
    expect(ratesLike(tallies(5), 2)).toEqual([1, 0]);
    expect(ratesLike(tallies(1), 2)[0]).toBeLessThan(0.95);
  });
});

test('simulated suites meet the limits on coverage, wrong verdicts, saving and forecasts', async () => {
  const { stdout, exitCode } = await execa('node', ['bench/statistics.mjs', '--quick'], { reject: false });
  expect(stdout).not.toContain('MISS');
  expect([exitCode, stdout.match(/^ok/gm)?.length]).toEqual([0, 14]);
});

test('the forecast for the largest suite is not that of a handful of trials', () => {
  // Only a false regression, 2.5% of the time, keeps so large an unchanged suite from passing.
  const { pass } = chancesOf({ rates: mixedRates(50_000), isAssumed: true, attempts: 1, margin: 0.05 });
  expect(Math.abs(pass - 0.975)).toBeLessThan(0.05);
});
