import fc from 'fast-check';
import { xoroshiro128plus } from 'pure-rand';
import { describe, expect, test } from 'vitest';
import { tCritical } from '../../../domain/statistics/distributions.js';
import { type Estimate, wilson } from '../../../domain/statistics/estimate.js';
import { passK, passKEstimate } from '../../../domain/statistics/pass-k.js';
import { passRate, rateBounds, type Tally } from '../../../domain/statistics/pass-rate.js';

fc.configureGlobal({ seed: 20_260_101, numRuns: 300 });

const outOf = (scored: number, passes: number[]): Tally[] => passes.map((each) => ({ passes: each, scored }));
const rounded = ({ value, low, high }: Estimate) => [value, low, high].map((end) => Number(end?.toFixed(4)));
const width = ({ low, high }: Estimate) => Number(high) - Number(low);
const twelve = outOf(5, [5, 4, 4, 3, 3, 3, 2, 2, 4, 1, 3, 5]);

const tally = fc
  .integer({ min: 1, max: 7 })
  .chain((scored) => fc.record({ passes: fc.nat(scored), scored: fc.constant(scored) }));
const tallies = fc.array(tally, { minLength: 1, maxLength: 40 });

describe('the pass rate', () => {
  test.each([
    [outOf(3, Array(9).fill(3)), [1, 0.7009, 1]],
    [outOf(3, [3, 3, 3, 3, 2, 2, 1, 0, 0]), [0.6296, 0.3239, 0.8578]],
    [twelve, [0.65, 0.4881, 0.7834]],
  ])('has check value %#', (cases, expected) => {
    expect(rounded(passRate(cases))).toEqual(expected);
  });

  test.each([
    [1, 12.7062],
    [2, 4.30265],
    [8, 2.306],
    [23, 2.06866],
    [49_999, 1.96001],
  ])("takes Student's quantile for %i degrees of freedom", (freedom, quantile) => {
    expect(tCritical(freedom)).toBeCloseTo(quantile, 4);
  });

  test('is undefined, not zero, when nothing was scored', () => {
    expect(passRate([{ passes: 0, scored: 0 }])).toEqual({ value: null, low: null, high: null });
  });

  test('weighs cases equally, however many attempts each has', () => {
    expect(passRate([...outOf(9, [9]), ...outOf(1, [0]), ...outOf(0, [0])]).value).toBe(0.5);
  });

  test('counts only the cases when their shares are equal, whatever rounding leaves', () => {
    expect(rounded(passRate(outOf(10, Array(7).fill(1))))).toEqual(rounded(wilson(0.1, 7)));
    expect(passRate(outOf(4, [2]))).toEqual(wilson(0.5, 1));
  });

  test('has an interval between that of the cases and that of the pooled attempts', () => {
    fc.assert(
      fc.property(tallies, (cases) => {
        const rate = passRate(cases);
        const ends = [0, rate.low, rate.value, rate.high, 1].map(Number);
        const attempts = cases.reduce((all, { scored }) => all + scored, 0);
        expect(ends).toEqual(ends.toSorted((a, b) => a - b));
        expect(width(rate)).toBeLessThanOrEqual(width(wilson(Number(rate.value), cases.length)) + 1e-12);
        expect(width(rate)).toBeGreaterThanOrEqual(width(wilson(Number(rate.value), attempts)) - 1e-12);
      }),
    );
  });

  test('mirrors when passes and failures swap', () => {
    fc.assert(
      fc.property(tallies, (cases) => {
        const swapped = cases.map(({ passes, scored }) => ({ passes: scored - passes, scored }));
        expect(passRate(swapped).low).toBeCloseTo(1 - Number(passRate(cases).high), 9);
      }),
    );
  });

  // A case's chance is u^skew for uniform u, whose mean is 1 / (skew + 1).
  test.each([
    [9, 1],
    [9, 9],
    [30, 0.1],
    [100, 3],
  ])('covers the truth at least 92%% of the time with %i cases and skew %d', (cases, skew) => {
    const generator = xoroshiro128plus(7);
    const random = () => (generator.unsafeNext() >>> 0) / 2 ** 32;
    const truth = 1 / (skew + 1);
    const covers = () => {
      const chances = Array.from({ length: cases }, () => random() ** skew);
      const passes = chances.map((chance) => [1, 2, 3].filter(() => random() < chance).length);
      const { low, high } = passRate(outOf(3, passes));
      return Number(low) <= truth && truth <= Number(high);
    };
    expect(Array.from({ length: 2000 }, covers).filter(Boolean).length / 2000).toBeGreaterThanOrEqual(0.92);
  });

  test('lies within its bounds', () => {
    const gappy = fc.tuple(tally, fc.nat(3)).map(([each, leftOut]) => ({ ...each, leftOut }));
    fc.assert(
      fc.property(fc.array(gappy, { minLength: 1 }), fc.nat(3), (some, leftOut) => {
        const cases = [...some, { passes: 0, scored: 0, leftOut }];
        const rate = Number(passRate(cases).value);
        expect(rateBounds(cases).allFailed).toBeLessThanOrEqual(rate + 1e-12);
        expect(rateBounds(cases).allPassed).toBeGreaterThanOrEqual(rate - 1e-12);
      }),
    );
  });
});

describe('pass@k and pass^k', () => {
  test('have their check values', () => {
    expect(passK(twelve, 2).passAtK).toBeCloseTo(0.8667, 4);
    expect(passK(twelve, 2).passHatK).toBeCloseTo(0.4333, 4);
  });

  test('leave out a case with fewer than k attempts, and count it', () => {
    const cases = [...outOf(3, [1]), ...outOf(2, [2])];
    expect(passK(cases, 3)).toEqual({ passAtK: 1, passHatK: 0, leftOut: 1 });
    expect(passK(cases, 4)).toEqual({ passAtK: null, passHatK: null, leftOut: 2 });
  });

  test("have the rate's interval at k = 1, and above it that of the cases that count", () => {
    expect(rounded(passKEstimate(twelve, 1, 0.65))).toEqual([0.65, 0.4881, 0.7834]);
    expect(rounded(passKEstimate([...outOf(3, Array(9).fill(3)), ...outOf(1, [1])], 2, 1))).toEqual([
      1, 0.7009, 1,
    ]);
    expect(passKEstimate(twelve, 6, null).low).toBeNull();
  });

  test('do not overflow at a thousand attempts', () => {
    expect(passK(outOf(1000, [1]), 500).passAtK).toBeCloseTo(0.5, 9);
  });

  test('equal a count over every choice of k attempts', () => {
    const bits = (mask: number) => mask.toString(2).replaceAll('0', '').length;
    fc.assert(
      fc.property(tally, fc.nat(6), ({ passes, scored }, pick) => {
        const k = (pick % scored) + 1;
        const choices = [...Array(2 ** scored).keys()].filter((mask) => bits(mask) === k);
        const passed = choices.map((mask) => bits(mask & (2 ** passes - 1)));
        const { passAtK, passHatK } = passK([{ passes, scored }], k);
        expect(passAtK).toBeCloseTo(passed.filter((count) => count > 0).length / choices.length, 9);
        expect(passHatK).toBeCloseTo(passed.filter((count) => count === k).length / choices.length, 9);
      }),
    );
  });
});
