import { join } from 'node:path';
import { request } from 'undici';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { report } from '../../../clients/sdk/report.js';
import { cardOf, cards, eventually, gate, right, scene, wrong } from './scene.js';

const viewer = { authorization: 'Bearer made-up-read-token' };
const oddId = '../a/b?c#d%2F <e>';
let s: Awaited<ReturnType<typeof scene>>;

const inline = (id, fields = {}) => ({ id, suite: s.suite({ agent: id }, fields), folder: s.dir });
const runCount = async () => (await s.ok('GET', '/runs')).total;

async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

beforeAll(async () => {
  const odd = { id: oddId, report: 'Report odd.', expected_verdict: 'unknown' };
  s = await scene(
    { 'cards.yaml': cards(1), 'three.yaml': cards(3), 'odd.yaml': odd },
    {
      RETRIAL_API_TOKEN: 'made-up-token',
      RETRIAL_API_READ_TOKEN: 'made-up-read-token',
      RETRIAL_API_HOSTS: 'evals.example',
    },
  );
  s.scripts.poor = (asked) => (cardOf(asked) === 'c2' ? right : wrong);
  await s.write({
    'suite.yaml': s.suite({ good: 'good', poor: 'poor' }, { cases: ['three.yaml', 'odd.yaml'] }),
  });
  await s.complete('/runs', { id: 'base', suite: join(s.dir, 'suite.yaml') });
});
afterAll(() => s?.close());

describe('reading a run', () => {
  it('gives the report that the SDK gives, filtered, and in other formats', async () => {
    expect(await s.ok('GET', '/runs/base/report')).toEqual(await report('base', { env: s.env }));
    expect((await s.ok('GET', '/runs/base/report?where=parity=even')).variants[1].passRate.value).toBe(1);
    const { headers, body } = await s.call('GET', '/runs/base/report?format=junit');
    expect([headers.get('content-type'), body]).toEqual([
      'application/xml; charset=utf-8',
      expect.stringContaining('<testsuites'),
    ]);
  });

  it('compares and gates', async () => {
    const comparison = await s.ok('GET', '/comparisons?baseline=base:good&candidate=base:poor&gate=true');
    expect(comparison).toMatchObject({
      difference: { value: -0.75 },
      losses: 3,
      gate: { verdict: 'inconclusive' },
    });
  });

  it('pages through attempts with none lost or repeated', async () => {
    const pages = [await s.ok('GET', '/runs/base/attempts?limit=3')];
    while (pages.at(-1).next)
      pages.push(await s.ok('GET', `/runs/base/attempts?limit=3&cursor=${pages.at(-1).next}`));
    expect(pages.map(({ items, total }) => [items.length, total])).toEqual([
      [3, 8],
      [3, 8],
      [2, 8],
    ]);
    expect(pages.flatMap(({ items }) => items)).toEqual((await s.ok('GET', '/runs/base/attempts')).items);
  });

  it('filters attempts by variant, outcome, label and finding', async () => {
    const { items } = await s.ok(
      'GET',
      '/runs/base/attempts?variant=poor&outcome=fail&where=parity=odd&finding=failure=no_ground',
    );
    expect(items.map((result) => result.case)).toEqual(['c1', 'c3']);
    expect((await s.ok('GET', '/runs/base/attempts?finding=failure=format')).total).toBe(0);
  });

  it('finds an attempt and its trace whatever its id holds', async () => {
    const query = new URLSearchParams({ case: oddId, variant: 'good' });
    expect(await s.ok('GET', `/runs/base/attempt?${query}`)).toMatchObject({
      task: 'Report odd.',
      result: { outcome: 'pass' },
      uiUrl: expect.stringContaining('/workflows/run%2Fbase'),
    });
    const first = await s.ok('GET', `/runs/base/trace?${query}&limit=2`);
    const rest = await s.ok('GET', `/runs/base/trace?${query}&cursor=${first.next}`);
    expect([...first.items, ...rest.items]).toEqual(await s.trace('base', oddId, 'good'));
  });

  it('lets a person overrule a tag, and take that back', async () => {
    const path = '/runs/base/label?case=c1&variant=poor';
    expect((await s.ok('PUT', path, { tag: 'format', by: 'tester' })).findings).toMatchObject({
      failure: 'no_ground',
      label: { tag: 'format' },
    });
    expect((await s.ok('DELETE', path)).findings.label).toBeUndefined();
  });

  it('estimates a run from the last, on the command line too', async () => {
    const forecast = await s.ok('POST', '/estimates', { suite: join(s.dir, 'suite.yaml'), attempts: 3 });
    expect(forecast).toMatchObject({ attempts: 24, measured: 24, usd: 24, ms: expect.any(Number) });
    expect((await s.cli('run', 'suite.yaml', '--dry-run')).stdout).toMatch(
      /would make 8 attempts.*about \$8/s,
    );
    expect(await runCount()).toBe(1);
  });
});

describe('an idempotency key', () => {
  const key = (value) => ({ 'idempotency-key': value });

  it('makes one run of the same POST, at once or later', async () => {
    const body = { ...inline('once'), id: undefined };
    const before = await runCount();
    const post = () => s.call('POST', '/runs', body, key('k1'));
    const replies = await Promise.all([post(), post(), post()]);
    await s.finished(replies[0].body.runId);
    replies.push(await post());
    expect(new Set(replies.map(({ status, headers }) => `${status} ${headers.get('location')}`))).toEqual(
      new Set([`201 /api/v1/runs/${replies[0].body.runId}`]),
    );
    expect([await runCount(), s.calls('once').length, replies[3].body.state]).toEqual([
      before + 1,
      1,
      'finished',
    ]);
  });

  it('is refused for another request', async () => {
    expect((await s.call('POST', '/runs', inline('other'), key('k1'))).status).toBe(422);
  });

  it('is not used up by a request that was refused', async () => {
    expect((await s.call('POST', '/runs', inline('later', { cases: 'nope.yaml' }), key('k2'))).status).toBe(
      400,
    );
    expect((await s.call('POST', '/runs', inline('later'), key('k2'))).status).toBe(201);
    await s.finished('later');
  });
});

it('streams a live run and its attempt, and takes a trace up where it was dropped', async () => {
  const held = gate();
  s.scripts.live = () => held.opened.then(() => right);
  await s.ok('POST', '/runs', inline('live'));
  await eventually(() => expect(s.calls('live')).toHaveLength(1));
  const path = '/runs/live/trace/events?case=c1&variant=agent';
  const [statuses, steps] = [s.events('/runs/live/events'), s.events(path)];
  expect((await statuses.next()).value.data).toMatchObject({
    state: 'running',
    running: [{ case: 'c1', variant: 'agent', attempt: 1 }],
  });
  const firstStep = (await steps.next()).value;
  expect(await (await fetch(`${s.url}/metrics`, { headers: viewer })).text()).toContain(
    'retrial_run_planned_attempts{run="live"} 1',
  );
  held.open();

  expect((await collect(statuses)).at(-1).data).toMatchObject({ state: 'finished', tally: { pass: 1 } });
  const whole = [firstStep, ...(await collect(steps))];
  expect(whole.map(({ data }) => data)).toEqual([...(await s.trace('live', 'c1')), { outcome: 'pass' }]);
  expect(await collect(s.events(path, { 'last-event-id': '1' }))).toEqual(whole.slice(2));
});

describe('bad input gets a problem that names the cause, and starts nothing', () => {
  const deep = `{"suite": ${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}}`;

  it.each([
    ['malformed JSON', 'POST', '/runs', '{"suite": ', {}, 400, 'Malformed JSON'],
    ['no body', 'POST', '/runs', undefined, {}, 400, 'suite'],
    ['a list', 'POST', '/runs', [], {}, 400, 'expected object'],
    ['a misspelt key', 'POST', '/runs', { suite: 'x', atempts: 2 }, {}, 400, 'atempts'],
    ['a wrong id', 'POST', '/runs', { suite: 'x', id: '../up' }, {}, 400, 'letters, digits'],
    ['a taken id', 'POST', '/runs', { suite: 'x', id: 'base' }, {}, 409, 'already a run'],
    ['a missing file', 'POST', '/runs', { suite: 'nope.yaml' }, {}, 400, 'does not exist'],
    [
      'a missing file, after a byte order mark',
      'POST',
      '/runs',
      '\uFEFF{"suite": "nope.yaml"}',
      {},
      400,
      'does not exist',
    ],
    ['a wrong suite', 'POST', '/runs', { suite: { cases: 'x', variants: [] } }, {}, 400, 'variants'],
    ['deep nesting', 'POST', '/runs', deep, {}, 400, 'nest'],
    ['an oversized body', 'POST', '/runs', { suite: 'x'.repeat(5 * 2 ** 20) }, {}, 413, '4 MiB'],
    [
      'a form',
      'POST',
      '/runs/base/reruns',
      'errors=true',
      { 'content-type': 'text/plain' },
      415,
      'application/json',
    ],
    ['no token', 'POST', '/runs/base/reruns', {}, { authorization: '' }, 401, 'Bearer'],
    ['a wrong token', 'GET', '/runs', undefined, { authorization: 'Bearer made-up' }, 401, 'wrong'],
    ["a viewer's token", 'POST', '/runs/base/reruns', {}, viewer, 403, 'read-only'],
    ['another origin', 'POST', '/runs/base/reruns', {}, { origin: 'https://other.example' }, 403, 'Origin'],
    ['another local port', 'POST', '/runs/base/reruns', {}, { origin: 'http://127.0.0.1:1' }, 403, 'Origin'],
    ['an opaque origin', 'POST', '/runs/base/reruns', {}, { origin: 'null' }, 403, 'Origin'],
    ['an unknown run', 'GET', '/runs/..%2Fbase/events', undefined, {}, 404, 'no run named'],
    ['an unknown case', 'GET', '/runs/base/trace?case=c9&variant=good', undefined, {}, 404, 'no case named'],
    ['an unknown route', 'GET', '/run', undefined, {}, 404, 'openapi.json'],
    ['a misspelt filter', 'GET', '/runs/base/attempts?varient=good', undefined, {}, 400, 'varient'],
    ['a huge page', 'GET', '/runs?limit=1000000', undefined, {}, 400, 'limit'],
    ['a made-up cursor', 'GET', '/runs?cursor=zzz', undefined, {}, 400, 'cursor'],
    ['a filter with no value', 'GET', '/runs/base/report?where=parity', undefined, {}, 400, 'NAME=VALUE'],
  ])('%s', async (_, method, path, body, headers, status, cause) => {
    const before = await runCount();
    const reply = await s.call(method, path, body, headers);
    expect(reply).toMatchObject({ status, body: { status, detail: expect.stringContaining(cause) } });
    expect(reply.headers.get('content-type')).toBe('application/problem+json');
    expect(await runCount()).toBe(before);
  });

  it('an oversized body of unstated length', async () => {
    const post = (text) =>
      fetch(`${s.url}/api/v1/estimates`, {
        method: 'POST',
        headers: { authorization: 'Bearer made-up-token', 'content-type': 'application/json' },
        body: new Blob([text]).stream(),
        duplex: 'half',
      });
    expect((await post(' '.repeat(5 * 2 ** 20))).status).toBe(413);
    expect((await post(JSON.stringify(inline('small')))).status).toBe(200);
  });

  it("a key that the server's own worker lacks", async () => {
    const models = { keyed: { ...s.suite({ a: 'a' }).models.a, apiKeyEnv: 'UNSET_KEY' } };
    const { body } = await s.call('POST', '/runs', inline('keyed', { models }));
    expect(body.problems).toMatchObject([{ message: 'the variable UNSET_KEY is not set' }]);
  });
});

describe('access', () => {
  const statusOf = async (path, headers = {}) => {
    const { statusCode, body } = await request(s.url + path, { headers });
    await body.dump();
    return statusCode;
  };

  it('lets a viewer read', async () => {
    expect((await s.ok('GET', '/openapi.json', undefined, viewer)).openapi).toBe('3.1.0');
    expect((await s.ok('GET', '/session', undefined, viewer)).readOnly).toBe(true);
    expect((await s.ok('GET', '/session')).readOnly).toBe(false);
    expect((await s.call('GET', '/runs/base/report', undefined, viewer)).status).toBe(200);
  });

  it('answers only to the host names that it was given', async () => {
    const asked = ['other.example', 'localhost.other.example', 'localhost', 'Evals.Example'].map((host) =>
      statusOf('/api/v1/runs', { ...viewer, host }),
    );
    expect(await Promise.all(asked)).toEqual([403, 403, 200, 200]);
    expect(await statusOf('/api/v1/runs', { ...viewer, origin: s.url })).toBe(200);
    expect(await statusOf('/api/v1/runs', { ...viewer, origin: 'https://evals.example' })).toBe(200);
  });

  it('leaves only the health checks and the dashboard open', async () => {
    const paths = ['/healthz', '/readyz', '/', '/metrics', '/api/v1/openapi.json', '/..%2F..%2Fpackage.json'];
    expect(await Promise.all(paths.map((path) => statusOf(path)))).toEqual([200, 200, 200, 401, 401, 404]);
  });
});

it('loses nothing to a restart, and says when no worker is up', async () => {
  await s.restart({ worker: false });
  const post = () => s.ok('POST', '/runs', inline('kept'), { 'idempotency-key': 'k3' });
  expect(await post()).toMatchObject({
    state: 'waiting',
    reason: expect.stringContaining('No worker serves'),
  });
  const campaign = await s.ok('POST', '/campaigns', { ...inline('yearly'), cron: '@yearly' });
  expect(campaign).toMatchObject({ state: 'waiting', reason: expect.stringContaining('No worker serves') });

  await s.restart();
  expect((await post()).runId).toBe('kept');
  await s.finished('kept');
  expect(s.calls('kept')).toHaveLength(1);
  expect((await s.ok('GET', '/campaigns')).items).toMatchObject([{ id: 'yearly', state: 'scheduled' }]);
});
