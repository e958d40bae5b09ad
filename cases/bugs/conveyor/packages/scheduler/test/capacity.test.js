import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pickWorker, utilisation } from '#scheduler/capacity.js';

const small = { name: 'small', slots: 2, tags: [] };
const large = { name: 'large', slots: 8, tags: ['gpu'] };
const runningOn = (worker) => ({ slots: 1, attempts: [{ worker }] });

test('utilisation is a whole percentage', () => {
  assert.equal(utilisation(1, 3), 33);
});

test('the least busy worker is picked', () => {
  const running = [runningOn('small'), runningOn('large')];
  assert.equal(pickWorker({ slots: 1, tags: [] }, [small, large], running), large);
});

test('a job waits for a worker with its tags', () => {
  assert.equal(pickWorker({ slots: 1, tags: ['gpu'] }, [small], []), undefined);
});
