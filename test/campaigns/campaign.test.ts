import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { openServices } from '../../adapters/services.js';
import { withTemporal } from '../../adapters/temporal/connection.js';
import { cards, eventually, gate, right, scene, wrong } from '../clients/api/scene.js';

const secret = `whsec_${Buffer.from('a made-up signing secret').toString('base64')}`;
const yearly = '0 0 1 1 *';
const posts = [];
const refusals = new Map<string, number[]>();
const receiver = createServer(async (request, response) => {
  posts.push({ path: request.url, headers: request.headers, body: await text(request) });
  response.writeHead(refusals.get(request.url)?.shift() ?? 200).end();
});
let s: Awaited<ReturnType<typeof scene>>;
let hooks: string;

beforeAll(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  hooks = `http://127.0.0.1:${receiver.address().port}`;
  s = await scene(
    { 'cards.yaml': cards(1), 'three.yaml': cards(3) },
    { RETRIAL_WEBHOOK_SECRET: secret, HOOK_URL: `${hooks}/by-variable` },
  );
});
afterAll(async () => {
  await s?.close();
  receiver.close();
});

const show = (id) => s.ok('GET', `/campaigns/${id}`);
const trigger = (id, headers?) => s.ok('POST', `/campaigns/${id}/trigger`, undefined, headers);
const comesTo = (id, expected) => eventually(async () => expect(await show(id)).toMatchObject(expected));
const states = (...names) => ({ underWay: 0, firings: names.map((state) => ({ state })) });
const called = (model, times) =>
  eventually(() => expect(s.calls(model).length).toBeGreaterThanOrEqual(times));
/** As a receiver would, with a library that is not ours. */
const received = (path) =>
  posts
    .filter((post) => post.path === path)
    .map(({ body, headers }) => new Webhook(secret).verify(body, headers));

function create(id, settings = {}, fields = {}) {
  return s.ok('POST', '/campaigns', {
    id,
    cron: yearly,
    suite: s.suite({ agent: id }, fields),
    folder: s.dir,
    webhook: { url: `${hooks}/${id}` },
    ...settings,
  });
}

async function commit(files) {
  await s.write(files);
  const git = execa({ cwd: join(s.dir, 'repo'), env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  await git`git init --quiet --initial-branch main`;
  await git`git add .`;
  await git`git -c user.name=Test -c user.email=test@localhost commit --quiet --message Change`;
  return (await git`git rev-parse HEAD`).stdout;
}

describe('a schedule on a git ref', () => {
  const variant = '<!channel> & co';
  const commits = [];
  let campaign: { firings: unknown[]; skipped: number };

  beforeAll(async () => {
    const [second, third] = [gate(), gate()];
    s.scripts.good = () => (s.calls('good').length > 6 ? second.opened.then(() => right) : right);
    s.scripts.worse = () => third.opened.then(() => wrong);
    commits.push(
      await commit({ 'repo/cards.yaml': cards(6), 'repo/suite.yaml': s.suite({ [variant]: 'good' }) }),
    );
    await s.json(
      'campaign',
      'create',
      'nightly',
      'repo/suite.yaml',
      '--ref',
      'main',
      '--cron',
      '@every 2s',
      '--webhook-env',
      'HOOK_URL',
    );

    await called('good', 7);
    const { skipped } = await show('nightly');
    await eventually(async () => expect((await show('nightly')).skipped).toBeGreaterThan(skipped));
    commits.push(await commit({ 'repo/suite.yaml': s.suite({ [variant]: 'worse' }) }));
    second.open();
    await called('worse', 1);
    await s.ok('POST', '/campaigns/nightly/pause');
    third.open();
    await comesTo('nightly', { underWay: 0, firings: [{}, {}, { deliveries: [{}] }] });
    campaign = await show('nightly');
  });

  it('fires three times, skipping while a run is going, and the worse agent trips the gate', () => {
    const [first, second] = campaign.firings;
    expect(campaign.firings).toMatchObject([
      {
        state: 'finished',
        commit: commits[0],
        usd: 6,
        variants: [{ passRate: { value: 1 } }],
        deliveries: [],
      },
      { commit: commits[0], baseline: first.runId, verdict: 'inconclusive', deliveries: [] },
      {
        commit: commits[1],
        baseline: second.runId,
        verdict: 'regression',
        deliveries: [{ event: 'regression', signed: true }],
      },
    ]);
    expect([s.calls('good').length, s.calls('worse').length]).toEqual([12, 6]);
  });

  it('posts one signed webhook, which Slack can read and whose text stays text', () => {
    const [message, ...others] = received('/by-variable');
    expect(others).toEqual([]);
    expect(message).toMatchObject({
      type: 'campaign.regression',
      data: { campaign: 'nightly', firing: { verdict: 'regression' } },
    });
    expect(message.text).toMatch(/nightly has regressed.*\n.*&lt;!channel&gt; &amp; co is worse than/);
  });

  it('shows the trend on the command line and in the metrics', async () => {
    expect((await s.cli('campaign', 'show', 'nightly')).stdout).toMatch(
      /is paused.*no baseline.*inconclusive.*regression/s,
    );
    expect((await s.cli('campaign', 'list')).stdout).toMatch(/nightly.*paused.*regression/);
    expect(await (await fetch(`${s.url}/metrics`)).text()).toContain(
      `retrial_campaign_regressed{campaign="nightly",variant="${variant}"} 1`,
    );
    expect((await s.ok('GET', '/runs?campaign=nightly')).total).toBe(3);
  });

  it('reports a commit that breaks the suite as a failure', async () => {
    await commit({ 'repo/suite.yaml': 'cases: cards.yaml\nvariants: [{ id: a, agnet: noop }]\n' });
    await trigger('nightly');
    await eventually(() =>
      expect(received('/by-variable')[1]).toMatchObject({
        type: 'campaign.failure',
        text: expect.stringContaining('agnet'),
      }),
    );
  });
});

describe.concurrent('firing while the last run is still going', () => {
  async function fireTwice(overlap) {
    const held = gate();
    s.scripts[overlap] = () => held.opened.then(() => right);
    await create(overlap, { overlap });
    await trigger(overlap);
    await called(overlap, 1);
    await trigger(overlap);
    return held.open;
  }

  it('skip drops the firing', async () => {
    const release = await fireTwice('skip');
    await comesTo('skip', { skipped: 1 });
    release();
    await comesTo('skip', states('finished'));
  });

  it('buffer runs it afterwards', async () => {
    const release = await fireTwice('buffer');
    expect(await show('buffer')).toMatchObject({ underWay: 1, skipped: 0, firings: [{}] });
    release();
    await comesTo('buffer', states('finished', 'finished'));
  });

  it('cancel ends the last run, which then is no baseline', async () => {
    const release = await fireTwice('cancel');
    await called('cancel', 2);
    release();
    await comesTo('cancel', states('cancelled', 'finished'));
    expect((await show('cancel')).firings[1].baseline).toBeUndefined();
    expect(received('/cancel')).toEqual([]);
  });

  it('allow runs both at once', async () => {
    const release = await fireTwice('allow');
    await called('allow', 2);
    release();
    await comesTo('allow', states('finished', 'finished'));
  });
});

describe.concurrent('a firing', () => {
  const slowly = { cases: 'three.yaml', concurrency: 1 };

  it('pauses at its cap and says so, and goes on once the cap is raised', async () => {
    await create('capped', { maxUsd: 2 }, slowly);
    await trigger('capped');
    await eventually(() =>
      expect(received('/capped')).toMatchObject([
        { type: 'campaign.cap', text: expect.stringContaining('--max-usd') },
      ]),
    );
    expect(s.calls('capped')).toHaveLength(2);
    await s.ok('POST', `/runs/${received('/capped')[0].data.firing.runId}/continue`, { maxUsd: 5 });
    await comesTo('capped', states('finished'));
  });

  it('gives up a capped run that nobody comes for, so that the next can fire', async () => {
    await create('left', { maxUsd: 1, hold: '1s' }, slowly);
    await trigger('left');
    await comesTo('left', {
      underWay: 0,
      firings: [{ state: 'cancelled', usd: 1, reason: expect.stringContaining('its cap is $1') }],
    });
  });

  it('is not shown as running once an operator has terminated its workflow', async () => {
    const held = gate();
    s.scripts.terminated = () => held.opened.then(() => right);
    await create('terminated');
    await trigger('terminated');
    await called('terminated', 1);
    const [{ workflowId }] = (await show('terminated')).firings;
    await withTemporal(await openServices(s.env), ({ client }) =>
      client.workflow.getHandle(workflowId).terminate(),
    );
    held.open();
    expect((await show('terminated')).firings).toMatchObject([
      { state: 'cancelled', reason: 'Its workflow was terminated' },
    ]);
  });

  it('fails on too many errors, and tries the webhook again under the same id', async () => {
    s.scripts.down = () => ({ status: 500, error: 'The provider is down' });
    refusals.set('/down', [503]);
    await create('down');
    await trigger('down');
    await comesTo('down', states('failed'));
    expect(received('/down')).toMatchObject([
      {},
      { type: 'campaign.failure', text: expect.stringContaining('no score') },
    ]);
    expect(
      new Set(posts.filter(({ path }) => path === '/down').map(({ headers }) => headers['webhook-id'])).size,
    ).toBe(1);
    expect((await show('down')).firings[0].deliveries[0].error).toBeUndefined();
  });

  it('records a webhook that is refused, and never shows its path', async () => {
    s.scripts.unheard = () => ({ status: 500 });
    refusals.set('/secret-path', [404]);
    await create('unheard', { webhook: { url: `${hooks}/secret-path` } });
    await trigger('unheard');
    await comesTo('unheard', {
      underWay: 0,
      firings: [{ deliveries: [{ error: expect.stringContaining('answered 404') }] }],
    });
    expect(JSON.stringify(await show('unheard'))).not.toContain('secret-path');
  });

  it('runs the frozen copy against a pinned baseline, once for one idempotency key', async () => {
    await s.write({ 'own.yaml': cards(2) });
    await s.complete('/runs', {
      id: 'golden',
      suite: s.suite({ agent: 'golden' }, { cases: 'own.yaml' }),
      folder: s.dir,
    });
    await create('pinned', { baseline: 'golden', overlap: 'buffer' }, { cases: 'own.yaml' });
    await s.write({ 'own.yaml': 'no longer: [cards' });
    await trigger('pinned', { 'idempotency-key': 'fire' });
    await comesTo('pinned', { underWay: 0, firings: [{ baseline: 'golden', verdict: 'inconclusive' }] });
    await trigger('pinned', { 'idempotency-key': 'fire' });
    expect(await show('pinned')).toMatchObject(states('finished'));
  });
});

describe('a campaign', () => {
  it('fires by the clock of its time zone', async () => {
    const { nextAt, timeZone } = await create('tokyo', { cron: ' 30  2 1 1 * ', timeZone: 'asia/tokyo' });
    expect([timeZone, nextAt[0].slice(4)]).toEqual(['Asia/Tokyo', '-12-31T17:30:00.000Z']);
  });

  it('fires on either the day or the weekday, as cron does', async () => {
    const { nextAt } = await create('either', { cron: '0 0 13 * FRI' });
    await s.ok('DELETE', '/campaigns/either');
    expect(Date.parse(nextAt[2]) - Date.now()).toBeLessThan(22 * 86_400_000);
  });

  it('is not brought back by a late repeat of the request that made it', async () => {
    const body = { id: 'once', cron: yearly, suite: s.suite({ agent: 'once' }), folder: s.dir };
    const post = () => s.call('POST', '/campaigns', body, { 'idempotency-key': 'make' });
    expect([(await post()).status, (await post()).status]).toEqual([201, 201]);
    await s.ok('DELETE', '/campaigns/once');
    expect([(await post()).status, (await s.call('GET', '/campaigns/once')).status]).toEqual([404, 404]);
  });

  it.each([
    ['?dryRun=true', undefined],
    ['', { dryRun: true }],
  ])('is not fired by a request with an option that it does not know: %s %j', async (query, body) => {
    expect(await s.call('POST', `/campaigns/tokyo/trigger${query}`, body)).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining('dryRun') },
    });
  });

  it('gets its schedule back where Temporal has lost it', async () => {
    await withTemporal(await openServices(s.env), ({ client }) =>
      client.schedule.getHandle('campaign/tokyo').delete(),
    );
    await comesTo('tokyo', {
      state: 'unscheduled',
      reason: expect.stringContaining('campaign resume tokyo'),
    });
    expect((await s.ok('POST', '/campaigns/tokyo/resume')).state).toBe('scheduled');
  });

  it('keeps its runs and its trend when it is deleted and made again', async () => {
    expect((await s.cli('campaign', 'delete', 'skip')).exitCode).toBe(0);
    expect((await s.call('GET', '/campaigns/skip')).status).toBe(404);
    expect(await create('skip')).toMatchObject(states('finished'));
  });

  it.each([
    [{ cron: 'every night' }, 'five fields'],
    [{ cron: '0 0 2 * * *' }, 'five fields'],
    [{ cron: '61 * * * *' }, 'cannot be scheduled'],
    [{ cron: '*/0 * * * *' }, 'cannot be scheduled'],
    [{ cron: '@every 0s' }, 'cannot be scheduled'],
    [{ cron: '0 0 30 2 *' }, 'no such date'],
    [{ timeZone: 'Mars/Olympus' }, 'IANA time zone'],
    [{ webhook: { url: 'hooks.example' } }, 'http or https URL'],
    [{ baseline: 'nothing' }, 'no run named'],
    [
      { baseline: 'golden', suite: { cases: 'cards.yaml', variants: [{ id: 'other', agent: 'noop' }] } },
      'no variant id in common',
    ],
    [{ id: 'tokyo' }, 'already a campaign'],
  ])('is refused with %j', async (settings, cause) => {
    await expect(create('refused', settings)).rejects.toThrow(cause);
    expect((await s.call('GET', '/campaigns/refused')).status).toBe(404);
  });

  it.each([
    ['repo/suite.yaml', { ref: 'mian' }, 'no branch, tag or commit named mian'],
    ['repo/new.yaml', { ref: 'main' }, 'Is it committed?'],
    ['../cards.yaml', { repo: 'repo' }, 'outside it'],
  ])('is refused for %s at %j', async (file, settings, cause) => {
    await expect(create('refused', { suite: join(s.dir, file), ...settings })).rejects.toThrow(cause);
  });

  it('exits with 2 on a bad cron line', async () => {
    const { exitCode, stderr } = await s.cli('campaign', 'create', 'x', 'repo/suite.yaml', '--cron', '* * *');
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('five fields')]);
  });
});
