import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseJobRequest } from '#api/job-request.js';

const project = { name: 'shop' };

test('a job is retried twice by default', () => {
  assert.equal(parseJobRequest(project, { script: 'make' }).retries, 2);
});

test('too many retries are refused', () => {
  assert.throws(() => parseJobRequest(project, { script: 'make', retries: 11 }), { status: 400 });
});

test('an empty branch means main', () => {
  assert.equal(parseJobRequest(project, { script: 'make', branch: '' }).branch, 'main');
});
