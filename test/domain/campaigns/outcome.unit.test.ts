import { expect, it } from 'vitest';
import { firingOutcome } from '../../../domain/campaigns/outcome.js';

it.each([
  ['finished', 'pass', 'pass'],
  ['finished', undefined, 'finished'],
  ['failed', 'pass', 'failed'],
  ['failed', 'regression', 'regression'],
] as const)('a firing that is %s with the verdict %s is shown as %s', (state, verdict, shown) => {
  expect(firingOutcome({ state, verdict })).toBe(shown);
});
