import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Notifier } from '#notify/notifier.js';

/** Delivers to a receiver that gives these answers in turn, and then the last for ever. */
function deliverTo(...answers) {
  const fetcher = async () => {
    const answer = answers.length > 1 ? answers.shift() : answers[0];
    if (answer instanceof Error) throw answer;
    return { status: answer, ok: answer >= 200 && answer < 300 };
  };
  return new Notifier({ fetcher, wait: async () => {} }).deliver('https://hooks.example/ci', {});
}

test('a webhook that is accepted is sent once', async () => {
  assert.deepEqual(await deliverTo(204), { delivered: true, tries: 1 });
});

test('a dropped connection is retried', async () => {
  assert.deepEqual(await deliverTo(new Error('reset'), 200), { delivered: true, tries: 2 });
});

test('delivery gives up after four tries', async () => {
  assert.deepEqual(await deliverTo(new Error('reset')), { delivered: false, tries: 4, problem: 'reset' });
});
