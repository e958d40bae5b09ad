import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { openServices } from '../../adapters/services.js';
import { keys } from '../../adapters/store/keys.js';
import { prepareRun } from '../../clients/sdk/run.js';
import { makeResult } from '../../domain/runs/make-result.js';
import { project } from '../support/project.js';

let p: Awaited<ReturnType<typeof project>>;
let services: Awaited<ReturnType<typeof openServices>>;

beforeEach(async () => {
  p = await project({ 'cards.yaml': { id: 'c', report: 'It broke.', expected_verdict: 'unknown' } });
  services = await openServices(p.env);
  const value = { cases: 'cards.yaml', attempts: 2, variants: [{ id: 'v', agent: 'noop' }] };
  await services.runs.create(await prepareRun(services, { value, folder: p.dir }, { id: 'r' }, false));
});
afterEach(() => p.close());

async function put(attempt, outcome) {
  const run = await services.runs.get('r');
  const ref = { runId: 'r', case: 'c', variant: 'v', attempt };
  await services.runs.putResult('r', makeResult(run, ref, [], { outcome, reason: outcome }));
}

const outcomes = async () => (await services.runs.results('r')).map(({ outcome }) => outcome);

it('sees an error become a result after the roll-up, with no listing of results', async () => {
  await Promise.all([put(1, 'fail'), put(2, 'error')]);
  await services.runs.end('r', { state: 'finished' });
  const list = vi.spyOn(services.store, 'list');
  expect(await outcomes()).toEqual(['fail', 'error']);
  await put(2, 'pass');
  expect(await outcomes()).toEqual(['fail', 'pass']);
  expect(list).not.toHaveBeenCalledWith(keys.results('r'));
});

it('sees a result for an attempt that had none at the roll-up', async () => {
  await put(1, 'fail');
  await services.runs.end('r', { state: 'finished' });
  await put(2, 'pass');
  expect(await outcomes()).toEqual(['fail', 'pass']);
});
