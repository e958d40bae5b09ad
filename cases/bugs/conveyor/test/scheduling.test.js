import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createService } from '#api/service.js';

function start() {
  const clock = { time: 0 };
  const service = createService({ now: () => clock.time });
  const post = (path, body) => service.request('POST', path, body);
  post('/projects', { name: 'shop', protectedBranches: ['release/*'] });
  post('/workers', { name: 'alpha', slots: 2 });
  return {
    clock,
    service,
    post,
    submit: (fields) => post('/projects/shop/jobs', { script: 'make', ...fields }).body.id,
    show: (id) => service.request('GET', `/jobs/${id}`).body,
  };
}

test('a job waits for a free slot', () => {
  const { post, submit, show } = start();
  const [first, second] = [submit({ slots: 2 }), submit()];
  assert.equal(show(second).state, 'queued');
  post(`/jobs/${first}/report`, { attempt: 1, exitCode: 0 });
  assert.equal(show(second).state, 'running');
});

test('jobs of one group run one at a time', () => {
  const { post, submit, show } = start();
  const [first, second] = [submit({ group: 'deploy' }), submit({ group: 'deploy' })];
  assert.equal(show(second).state, 'queued');
  post(`/jobs/${first}/report`, { attempt: 1, exitCode: 0 });
  assert.equal(show(second).state, 'running');
});

test('a job on a protected branch is held', () => {
  const { submit, show } = start();
  assert.equal(show(submit({ branch: 'release/2.3' })).state, 'held');
});

test('a job fails once its retries are used up', () => {
  const { post, submit, show } = start();
  const id = submit({ retries: 1 });
  post(`/jobs/${id}/report`, { attempt: 1, exitCode: 1 });
  assert.equal(show(id).state, 'running');
  post(`/jobs/${id}/report`, { attempt: 2, exitCode: 1 });
  assert.equal(show(id).state, 'failed');
});

test('the jobs of a silent worker move to another', () => {
  const { clock, service, post, submit, show } = start();
  const id = submit();
  clock.time = 60_000;
  post('/workers', { name: 'beta' });
  service.workers.dropSilent();
  assert.equal(show(id).latest.worker, 'beta');
});
