/** What an operator meets while runs and campaigns are live, or go wrong. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { serve } from '../../../clients/api/serve.js';
import { createCampaign } from '../../../clients/sdk/create-campaign.js';
import {
  cancel,
  deleteCampaign,
  list,
  resubmit,
  run,
  showCampaign,
  status,
  steer,
  submit,
} from '../../../clients/sdk/index.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { using } from '../../support/using.js';
import { cardOf, cards, eventually, gate, right, wrong } from '../api/scene.js';
import { expectUsable, follow, lacksBrowser, press, see, useBrowser } from './browser.js';

describe.skipIf(lacksBrowser() || lacksPrograms('temporal'))('an operator', () => {
  const visit = useBrowser();
  const scripts = {};
  let model;
  let p;
  let server;
  let env;
  beforeAll(async () => {
    model = await scriptedModel((request) => scripts[request.model](request));
    p = await project({ 'cards.yaml': cards(3) });
    ({ env } = p);
    server = await serve({ port: 0, env });
  });
  afterAll(async () => {
    await server?.close();
    await Promise.all([p?.close(), model?.close()]);
  });

  /** Three cards, one at a time, at a dollar a call. */
  async function suite(name, script) {
    scripts[name] = script;
    const models = { main: { ...model.spec(), model: name, price: { input: 10_000, output: 0 } } };
    const variants = [{ id: 'agent', model: 'main' }];
    await p.write({
      [`${name}.yaml`]: { cases: 'cards.yaml', attempts: 1, concurrency: 1, models, variants },
    });
    return `${p.dir}/${name}.yaml`;
  }
  const open = (address, options?) => visit(`${server.url}/#/${address}`, options);
  const holding = (card, held) => async (request) =>
    cardOf(request) === card ? held.opened.then(() => right) : right;
  const passes = (runId, pass) =>
    eventually(async () => expect((await status(runId, { env })).tally.pass).toBe(pass));

  test("can read in Temporal's UI but change nothing, and sees a run that is resumed elsewhere come back", async () => {
    const held = gate();
    await submit(await suite('held', holding('c1', held)), { id: 'held', env });
    const page = await open('runs/held');
    const ui = await visit(await page.getByRole('link', { name: 'Temporal' }).getAttribute('href'), {
      expecting: /./,
    });
    await see(ui, 'run/held');
    const refused = await ui.evaluate(async () => {
      const token = /_csrf=([^;]+)/.exec(document.cookie)?.[1] ?? '';
      const init = { method: 'POST', headers: { 'x-csrf-token': token }, body: '{}' };
      const { status } = await fetch('/api/v1/namespaces/default/workflows/run%2Fheld/cancel', init);
      return [status, (await (await fetch('/api/v1/settings')).json()).DisableWriteActions];
    });
    expect(refused).toEqual([403, true]);
    await ui.close();
    await see(page.locator('.page-head .badge'), 'running');

    await cancel('held', { env });
    await see(page.locator('.page-head .badge'), 'cancelled');
    await resubmit('held', { env });
    await see(page.locator('.page-head .badge'), 'running');
    held.open();
    await see(page.getByRole('table', { name: 'Leaderboard' }), '[43.9%, 100%]');
  });

  test('signs out, and takes a token from a link in a tab that is already open', async () => {
    const guarded = await using(
      serve({ port: 0, worker: false, env: { ...env, RETRIAL_API_TOKEN: 'made-up-token-0123456789' } }),
    );
    const page = await visit(guarded.url, { expecting: /status of 401/ });
    await see(page, 'This server needs a token');
    await page.goto(`${guarded.url}/#token=made-up-token-0123456789`);
    await see(page, /newest first|No runs yet/);
    await expectUsable(page);
    await press(page, 'Sign out');
    await see(page, 'This server needs a token');
    await page.close();
  });

  test('is told what a rerun keeps, makes and costs, or that nothing needs it', async () => {
    await run(await suite('mixed', (request) => (cardOf(request) === 'c2' ? wrong : right)), {
      id: 'mixed',
      env,
    });
    const page = await open('runs/mixed');
    await press(page, 'Rerun');
    await see(page, 'Nothing needs this');
    expect(await page.getByRole('button', { name: 'Start the rerun' }).isDisabled()).toBe(true);
    await page.getByRole('radio', { name: /^Failures/ }).check();
    await see(page, 'A new run keeps 3 attempts and makes 1, for about $1.00.');
    await expectUsable(page);
    expect((await list({ env })).filter(({ parent }) => parent)).toEqual([]);
  });

  test('gets a time left that leaves a pause out', async () => {
    const [first, second] = [gate(), gate()];
    const began = Date.now();
    await submit(
      await suite('paused', (request) =>
        (cardOf(request) === 'c1' ? first : second).opened.then(() => right)),
      { id: 'paused', env },
    );
    await eventually(() => expect(model.requests.at(-1).model).toBe('paused'));
    const page = await open('runs/paused');
    await press(page, 'Pause');
    await see(page.locator('.page-head .badge'), 'paused');
    const pausedAt = Date.now();
    first.open();
    await passes('paused', 1);
    // As long as all before it, so that counting the pause would show.
    await new Promise((resolve) => setTimeout(resolve, pausedAt - began));
    const pausedMs = Date.now() - pausedAt;
    await steer('paused', { paused: false }, { env });
    await see(page, 'at the pace so far');
    const { timeLeftMs } = await status('paused', { env });
    // Two attempts are left, and one was made.
    expect(timeLeftMs).toBeLessThanOrEqual(2 * (Date.now() - began - pausedMs));
    second.open();
    await passes('paused', 3);
  });

  test('follows a campaign through a skipped firing, a cancelled one, a cap, a lost webhook and its deletion', async () => {
    const gone = createServer((_, response) => response.writeHead(410).end());
    await once(gone.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => gone.close());
    const held = gate();
    const file = await suite('nightly', holding('c2', held));
    const settings = { id: 'nightly', cron: '0 2 1 1 *', env };
    await createCampaign(file, settings);
    const page = await open('campaigns/nightly', { expecting: /status of 404/ });
    const keys = [];
    page.on(
      'request',
      (request) => request.url().endsWith('/trigger') && keys.push(request.headers()['idempotency-key']),
    );
    const runNow = async (told) => {
      await press(page, 'Run now');
      await page.getByRole('button', { name: 'Start', exact: true }).dblclick();
      await see(page.getByRole('status'), told);
    };
    const firings = async () => (await showCampaign('nightly', { env })).firings;
    await runNow('A run has started.');
    await runNow('Skipped: the last run is still going.');
    expect(keys).toEqual([expect.any(String), expect.any(String)]);
    await eventually(async () => expect(await firings()).toHaveLength(1));
    const [{ runId }] = await firings();
    await passes(runId, 1);

    await cancel(runId, { env });
    held.open();
    await see(page.getByRole('table'), 'partial');
    await page.getByRole('img', { name: /The trend of agent over 0 runs/ }).waitFor();

    await deleteCampaign('nightly', { env });
    await page.goto(`${server.url}/#/runs/${runId}`);
    await follow(page, 'campaign nightly');
    await see(page.locator('.page-head .badge'), 'deleted');
    await see(page.getByRole('table'), 'cancelled');
    await expectUsable(page);

    await createCampaign(file, {
      ...settings,
      maxUsd: 1,
      webhook: { url: `http://127.0.0.1:${gone.address().port}` },
    });
    await page.reload();
    await runNow('A run has started.');
    await see(page.getByRole('table'), 'paused');
    await see(page.getByRole('table'), 'its cap is $1');
    await see(page.locator('.notice.bad'), /The cap webhook did not arrive: .*410/);
    await expectUsable(page);
  });
});
