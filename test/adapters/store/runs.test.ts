import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { Journal } from '../../../adapters/store/journal.js';
import { keys } from '../../../adapters/store/keys.js';
import { prepareRun } from '../../../clients/sdk/run.js';
import { spendOf } from '../../../domain/report/spend.js';
import { makeResult } from '../../../domain/runs/make-result.js';
import { Redactor } from '../../../domain/trace/redactor.js';
import { project } from '../../support/project.js';
import { using } from '../../support/using.js';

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

it('counts the calls of an attempt with no result, and one that came after its result, and shows those with no price', async () => {
  const journalOf = (attempt) =>
    Journal.open(
      services.store,
      { runId: 'r', case: 'c', variant: 'v', attempt },
      new Redactor({}),
      new AbortController().signal,
    );
  const tokens = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
  const call = (usd, more = {}) => ({
    type: 'model_call',
    model: 'm',
    text: '',
    toolCalls: [],
    tokens,
    usd,
    ms: 1,
    ...more,
  });
  const [zombie, living, cancelled] = await Promise.all([1, 1, 2].map(journalOf));
  await living.append(call(1));
  const id = { case: 'c', variant: 'v', attempt: 1 };
  await services.runs.putResult(
    'r',
    makeResult(await services.runs.get('r'), id, living.events, { outcome: 'pass', reason: '' }),
  );
  await expect(zombie.append(call(2))).rejects.toThrow('taken over');
  await cancelled.append(call(4, { estimated: true }));
  await cancelled.append(call(null));
  const { results, unfinished } = await services.runs.ledger('r');
  expect(spendOf([...results, ...unfinished]).paid).toMatchObject({
    calls: 4,
    usd: null,
    knownUsd: 7,
    unpriced: 1,
    estimated: 1,
  });
});

it('starts no run on an S3 server that ignores conditional writes', async () => {
  const written = [];
  const server = createServer((request, response) => {
    if (request.method === 'PUT') written.push(request.url);
    request.resume().on('end', () => response.writeHead(request.method === 'PUT' ? 200 : 404).end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await using({ close: () => server.close() });
  const s3 = { RETRIAL_STORE: 's3://bucket', AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}` };
  const { runs } = await openServices({ ...process.env, ...p.env, ...s3 });
  await expect(runs.create(await services.runs.get('r'))).rejects.toThrow('ignores conditional writes');
  await expect(runs.reopen('r')).rejects.toThrow('ignores conditional writes');
  expect(written.filter((url) => url.includes('runs/'))).toEqual([]);
});
