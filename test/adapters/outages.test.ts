import { expect, it, onTestFinished, vi } from 'vitest';
import { throughOutages } from '../../adapters/outages.js';

vi.mock('node:timers/promises', () => ({ setTimeout: () => Promise.resolve() }));

/** Waits for work that fails fifty times, each after `lastingMs`. */
function failingAfter(lastingMs: number) {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  let failures = 0;
  const work = () => {
    vi.setSystemTime(Date.now() + lastingMs);
    return ++failures > 50 ? Promise.resolve('Done') : Promise.reject(new Error(`Failure ${failures}.`));
  };
  return throughOutages(work, () => true, undefined);
}

it('gives up on an outage that does not end', async () => {
  await expect(failingAfter(20_000)).rejects.toThrow('Failure 13.');
});

it('does not add up outages that are an hour apart', async () => {
  expect(await failingAfter(3_600_000)).toBe('Done');
});
