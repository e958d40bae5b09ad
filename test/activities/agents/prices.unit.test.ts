import { expect, test } from 'vitest';
import { priceOf } from '../../../adapters/models/prices.js';

const model = {
  provider: 'openai-compatible',
  model: 'm',
  price: { input: 10, output: 20, cacheRead: 1 },
} as const;

test('cached input costs its own price', () => {
  expect(priceOf(model, { input: 3e6, output: 1e6, cacheRead: 2e6, cacheWrite: 0 })).toBe(32);
});

test('negative cost: a server that leaves cached tokens out of its input earns no refund', () => {
  expect(priceOf(model, { input: 100, output: 0, cacheRead: 2e6, cacheWrite: 0 })).toBe(2);
});
