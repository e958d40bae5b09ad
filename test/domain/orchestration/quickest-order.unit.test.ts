import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quickestOrder } from '../../../domain/orchestration/quickest-order.js';

const itself = (ms) => ms;

function endOf(order, slots) {
  const ends = Array(slots).fill(0);
  for (const ms of order) ends[ends.indexOf(Math.min(...ends))] += ms;
  return Math.max(...ends);
}

test('evens out the slots where longest first would not', () => {
  expect(endOf([30, 30, 20, 20, 20], 2)).toBe(70);
  expect(endOf(quickestOrder([20, 30, 20, 30, 20], itself, 2), 2)).toBe(60);
});

test.each([0, 1000])('keeps the order of jobs that all take %d ms', (ms) => {
  expect(quickestOrder([...'abcdefg'], () => ms, 3).join('')).toBe('abcdefg');
});

test('starts every job once, and ends no later than longest first', () => {
  const lengths = fc.array(fc.integer({ min: 0, max: 1000 }), { maxLength: 60, size: 'max' });
  const holds = fc.property(lengths, fc.integer({ min: 1, max: 8 }), (jobs, slots) => {
    const order = quickestOrder(jobs, itself, slots);
    const longestFirst = jobs.toSorted((a, b) => b - a);
    expect(order.toSorted((a, b) => b - a)).toEqual(longestFirst);
    expect(endOf(order, slots)).toBeLessThanOrEqual(endOf(longestFirst, slots));
  });
  fc.assert(holds, { seed: 1 });
});
