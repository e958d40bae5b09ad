import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { keys } from '../../../adapters/store/keys.js';
import { RememberedAnswers, RememberedRuns } from '../../../clients/api/finished-runs.js';
import { prepareRun } from '../../../clients/sdk/run.js';
import { project } from '../../support/project.js';

let p: Awaited<ReturnType<typeof project>>;
let services: Awaited<ReturnType<typeof openServices>>;

beforeEach(async () => {
  p = await project({ 'cards.yaml': { id: 'c', report: 'It broke.', expected_verdict: 'unknown' } });
  const opened = await openServices(p.env);
  services = { ...opened, runs: new RememberedRuns(opened) };
  const value = { cases: 'cards.yaml', variants: [{ id: 'v', agent: 'noop' }] };
  await opened.runs.create(await prepareRun(opened, { value, folder: p.dir }, { id: 'r' }, false));
  await opened.runs.end('r', { state: 'finished' });
});
afterEach(() => p.close());

it("reads a finished run's results once, and not at all once it is pruned", async () => {
  const { runs, store } = services;
  const get = vi.spyOn(store, 'get');
  await Promise.all([runs.results('r'), runs.results('r')]);
  await runs.results('r');
  expect(get.mock.calls.filter(([key]) => key === keys.rollup('r'))).toHaveLength(1);
  await store.delete(keys.run('r'));
  await expect(runs.results('r')).rejects.toThrow('pruned');
});

it('builds an answer again only when the run is labelled or resumed', async () => {
  const { runs, store } = services;
  const answers = new RememberedAnswers(services);
  let built = 0;
  const ask = () => answers.get('report', ['r'], async () => String(++built));
  const twice = async () => [await ask(), await ask()];
  expect(await twice()).toEqual(['1', '1']);
  await store.put(keys.label({ runId: 'r', case: 'c', variant: 'v', attempt: 1 }), '{}');
  expect(await twice()).toEqual(['2', '2']);
  await runs.reopen('r');
  expect(await twice()).toEqual(['3', '4']);
  await sleep(2);
  await runs.end('r', { state: 'finished' });
  expect(await twice()).toEqual(['5', '5']);
});
