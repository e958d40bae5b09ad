import fc from 'fast-check';
import { xoroshiro128plus } from 'pure-rand';
import { describe, expect, test } from 'vitest';
import { holm } from '../../../domain/statistics/holm.js';
import { isSignificant, pairedTest } from '../../../domain/statistics/paired.js';
import { signFlip } from '../../../domain/statistics/sign-flip.js';

fc.configureGlobal({ seed: 20_260_101, numRuns: 200 });

const repeat = (count: number, value: number): number[] => Array(count).fill(value);
const share = fc
  .integer({ min: 1, max: 6 })
  .chain((scored) => fc.nat(scored).map((passes) => passes / scored));
const difference = fc.tuple(share, share).map(([a, b]) => a - b);
const irregular = fc.integer({ min: -1e6, max: 1e6 }).map((whole) => whole / 1_000_003);

function byBruteForce(differences: number[]): number {
  const totalUnder = (mask: number) =>
    Math.abs(differences.reduce((total, each, bit) => total + (mask & (1 << bit) ? -each : each), 0));
  const masks = [...Array(2 ** differences.length).keys()];
  return masks.filter((mask) => totalUnder(mask) >= totalUnder(0) - 1e-9).length / masks.length;
}

describe('the sign-flip test', () => {
  test.each([
    ['pass rates', difference],
    ['any numbers', irregular],
  ])('equals a count over every choice of signs, for %s', (_, value) => {
    fc.assert(
      fc.property(fc.array(value, { maxLength: 10 }), (differences) => {
        expect(signFlip(differences)).toEqual({
          pValue: expect.closeTo(byBruteForce(differences), 9),
          exact: true,
        });
      }),
    );
  });

  test('stays exact for thousands of cases, where it is the binomial test', () => {
    const { pValue, exact } = signFlip([...repeat(1050, 1), ...repeat(950, -1)]);
    expect(exact).toBe(true);
    expect(pValue).toBeCloseTo(0.026824, 6);
  });

  test('samples where it must: close to the truth, never zero, and the same every time', () => {
    const differences = Array.from({ length: 17 }, (_, index) => Math.sin(index + 1) + 0.25);
    expect(signFlip(differences)).toEqual({
      pValue: expect.closeTo(byBruteForce(differences), 2),
      exact: false,
    });
    expect(signFlip(differences)).toEqual(signFlip(differences));
    expect(signFlip(repeat(60, Math.SQRT1_2 / Math.PI)).pValue).toBeGreaterThan(0);
  });
});

describe('a paired comparison', () => {
  test('gives the mean with its interval, and wins, ties and losses', () => {
    expect(pairedTest([0.4, 0.4, -0.2, 0, 0])).toMatchObject({
      difference: {
        value: expect.closeTo(0.12, 9),
        low: expect.closeTo(-0.3397, 4),
        high: expect.closeTo(0.5111, 4),
      },
      wins: 2,
      ties: 2,
      losses: 1,
      pValue: expect.closeTo(0.5, 9),
    });
  });

  test('needs six differing cases to reach 0.05', () => {
    expect(pairedTest([...repeat(5, 1), ...repeat(95, 0)]).pValue).toBeCloseTo(0.0625, 9);
    expect(pairedTest([...repeat(6, 1), ...repeat(94, 0)]).pValue).toBeCloseTo(0.03125, 9);
    expect(pairedTest(repeat(3, 1)).casesNeeded).toBe(6);
  });

  test('leaves undefined what the data does', () => {
    expect(pairedTest([])).toMatchObject({ difference: { value: null }, pValue: null, casesNeeded: null });
    expect(pairedTest([1]).difference).toEqual({ value: 1, low: expect.closeTo(-0.7336, 4), high: 1 });
    expect(pairedTest([0.1, 0.2, -0.3])).toMatchObject({
      difference: { value: 0 },
      pValue: 1,
      casesNeeded: null,
    });
  });

  test('keeps its interval to what is possible', () => {
    expect(pairedTest([1, 1]).difference).toMatchObject({ value: 1, high: 1 });
  });

  test('mirrors when the sides swap', () => {
    fc.assert(
      fc.property(fc.array(difference, { minLength: 2, maxLength: 60 }), (differences) => {
        const { wins, losses, pValue, difference } = pairedTest(differences);
        expect(pairedTest(differences.map((each) => -each))).toMatchObject({
          wins: losses,
          losses: wins,
          pValue,
          difference: { low: expect.closeTo(-Number(difference.high), 9) },
        });
      }),
    );
  });

  test.each([
    [[1, 1, 1, -1, ...repeat(8, 0)]],
    [[1, ...repeat(8, 0)]],
    [[1 / 3, 2 / 3, 1 / 3, -1 / 3, 0, 0, 1, -2 / 3]],
  ])('names a number of cases that detects the difference about four times in five (%#)', (seen) => {
    const random = xoroshiro128plus(3);
    const draw = () => Number(seen[(random.unsafeNext() >>> 8) % seen.length]);
    const length = Number(pairedTest(seen).casesNeeded);
    const detects = () => isSignificant(signFlip(Array.from({ length }, draw)).pValue);
    const power = Array.from({ length: 1000 }, detects).filter(Boolean).length / 1000;
    expect(power).toBeGreaterThan(0.75);
    expect(power).toBeLessThan(0.9);
  });
});

describe("Holm's adjustment", () => {
  test('steps down, keeps the order, and skips tests that were not made', () => {
    const expected = [0.03, 0.06, null, 0.06, 0.02].map((p) => p && expect.closeTo(p, 12));
    expect(holm([0.01, 0.04, null, 0.03, 0.005])).toEqual(expected);
  });

  test("lies between each p-value and Bonferroni's", () => {
    fc.assert(
      fc.property(fc.array(fc.double({ min: 0, max: 1, noNaN: true })), (pValues) => {
        for (const [index, adjusted] of holm(pValues).entries()) {
          expect(adjusted).toBeGreaterThanOrEqual(Number(pValues[index]));
          expect(adjusted).toBeLessThanOrEqual(Math.min(1, Number(pValues[index]) * pValues.length));
        }
      }),
    );
  });
});
