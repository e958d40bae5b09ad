import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { createService } from '#api/service.js';
import { payloadFor } from '#notify/payload.js';
import { Runner } from '#runner/runner.js';

/** A service with one worker, whose scripts end as the test says. */
function start(t, secrets = {}) {
  const root = mkdtempSync(join(tmpdir(), 'conveyor-'));
  t.after(() => rmSync(root, { recursive: true }));
  const { request, projects, jobs, cache } = createService({ now: () => 5000 });
  for (const name of ['shop', 'blog']) request('POST', '/projects', { name, secrets });
  request('POST', '/workers', { name: 'alpha', slots: 4 });

  const submit = (project, fields) =>
    jobs.get(request('POST', `/projects/${project}/jobs`, { script: 'make', ...fields }).body.id);

  async function attempt(job, { exitCode = 0, output = '', files = {}, at = 5000 } = {}) {
    let restored;
    const execute = async (_script, options) => {
      restored = options.restored;
      return { exitCode, output, files };
    };
    const project = projects.get(job.project);
    const report = await new Runner({ root, cache, execute, now: () => at }).run(project, job);
    const { body } = request('POST', `/jobs/${job.id}/report`, report);
    return { restored, log: report.log, view: body, payload: payloadFor(project, job) };
  }

  return { request, submit, attempt, workspaces: (project) => readdirSync(join(root, project)).sort() };
}

test('a secret is masked in the log and the webhook', async (t) => {
  const { submit, attempt } = start(t, { TOKEN: 'hunter2' });
  const job = submit('shop', { retries: 1 });
  await attempt(job, { exitCode: 1 });
  const { log, payload } = await attempt(job, { exitCode: 1, output: 'hunter2 refused: hunter2' });
  assert.deepEqual([log, payload.reason], ['*** refused: ***', '*** refused: ***']);
});

test('a later job gets the cached files', async (t) => {
  const { submit, attempt } = start(t);
  await attempt(submit('shop', { cacheKey: 'deps' }), { files: { 'lib.js': 'v1' } });
  const { restored } = await attempt(submit('shop', { cacheKey: 'deps' }));
  assert.deepEqual(restored, { 'lib.js': 'v1' });
});

test('a purge removes the keys with its prefix', async (t) => {
  const { request, submit, attempt } = start(t);
  for (const cacheKey of ['deps-1', 'deps-2', 'assets']) await attempt(submit('shop', { cacheKey }));
  assert.equal(request('POST', '/projects/shop/cache/purge', { prefix: 'deps-' }).body.removed, 2);
});

test('the last two workspaces are kept', async (t) => {
  const { submit, attempt, workspaces } = start(t);
  const job = submit('shop');
  for (const at of [1000, 2000, 3000]) await attempt(job, { exitCode: 1, at });
  assert.deepEqual(workspaces('shop'), ['1-2', '1-3']);
});
