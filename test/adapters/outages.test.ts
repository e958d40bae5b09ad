import { expect, it, onTestFinished, vi } from 'vitest';
import { throughOutages, throughStoreOutages } from '../../adapters/outages.js';
import { Fault } from '../../domain/orchestration/faults.js';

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

it.each([
  [{ $metadata: { httpStatusCode: 403 } }, 1],
  [{ code: 'EACCES' }, 1],
  [{ code: 'EROFS' }, 1],
  [{ $metadata: { httpStatusCode: 503 } }, 13],
  [{ code: 'ECONNREFUSED' }, 13],
])('waits for a store that is away, and not for one that refuses: %j', async (cause, tries) => {
  const work = vi.fn(() => Promise.reject(new Fault('store', 'It failed', { cause })));
  await expect(throughStoreOutages(work, undefined)).rejects.toThrow('It failed');
  expect(work).toHaveBeenCalledTimes(tries);
});
