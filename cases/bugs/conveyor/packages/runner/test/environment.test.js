import assert from 'node:assert/strict';
import { test } from 'node:test';
import { environmentFor } from '#runner/environment.js';

const first = { number: 1 };

test('a job overrides the variables of its project', () => {
  const project = { env: { REGION: 'eu', CI: '1' }, secrets: {} };
  const env = environmentFor(project, { id: 1, env: { REGION: 'us' } }, first);
  assert.deepEqual([env.REGION, env.CI], ['us', '1']);
});

test('a job cannot override a secret', () => {
  const project = { env: {}, secrets: { TOKEN: 'real' } };
  assert.equal(environmentFor(project, { id: 1, env: { TOKEN: 'fake' } }, first).TOKEN, 'real');
});
