/** Real runs, through the real server, with only the model scripted. */
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { controlPlanePrograms } from '../../../adapters/cluster/local/control-plane.js';
import { serve } from '../../../clients/api/serve.js';
import { run, submit } from '../../../clients/sdk/run.js';
import { fatalCases, withFatalStep } from '../../forks/planted.js';
import { shopCase, shopFiles } from '../../kinds/patch/shop.js';
import {
  act,
  answer,
  card,
  grep,
  logs,
  noise,
  refusal,
  worldFiles,
} from '../../kinds/triage/support/world.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { cards, gate, right } from '../api/scene.js';
import { expectUsable, follow, lacksBrowser, openStep, press, see, useBrowser } from './browser.js';

describe.skipIf(lacksBrowser() || lacksPrograms('temporal'))('in a browser', () => {
  const visit = useBrowser();
  const scripts = {};
  let model;
  let p;
  let server;
  beforeAll(async () => {
    model = await scriptedModel((request) => scripts[request.model](request));
    p = await project({ ...shopFiles, ...worldFiles });
    server = await serve({ port: 0, env: p.env });
  });
  afterAll(async () => {
    await server?.close();
    await Promise.all([p?.close(), model?.close()]);
  });

  /** Each script is a model, and unless the suite lists its variants, a variant too. Gives the run's page. */
  async function start(id, models, suite, how = run) {
    Object.assign(scripts, models);
    const names = Object.keys(models);
    const spec = (name) => [name, { ...model.spec(), model: name, price: { input: 100, output: 100 } }];
    const variants = names.map((name) => ({ id: name, model: name }));
    await p.write({
      [`${id}.yaml`]: { attempts: 1, variants, models: Object.fromEntries(names.map(spec)), ...suite },
    });
    await how(`${p.dir}/${id}.yaml`, { id, env: p.env });
    return visit(`${server.url}/#/runs/${id}`);
  }

  test('triage: three clicks lead from "worse" to the tool result behind a citation, whose tag can be overruled', async () => {
    await p.write({ 'cards.yaml': [...'abcdef'].map((id) => card(id)) });
    const page = await start(
      'triage',
      {
        careful: (request) => act(request, [grep('order=7')], answer('user_error', refusal)),
        hasty: (request) => act(request, [grep('thumbnails')], answer('code_bug', noise)),
      },
      { cases: 'cards.yaml', sources: { logs } },
    );
    await expectUsable(page);
    await follow(page, 'worse: hasty against careful');
    await see(page, /hasty is worse than careful on .*: -100.0 points/);
    await follow(page, 'Side by side');
    const [failed, passed] = [page.locator('.pane').first(), page.locator('.pane').last()];
    await follow(failed, /quoted from step/);
    expect(await openStep(failed).locator('.body mark').innerText()).toBe(noise);
    expect(await openStep(failed).innerText()).toMatch(/search_logs[\s\S]*query: thumbnails/);
    await see(passed, refusal);
    expect(await openStep(passed).count()).toBe(0);
    await expectUsable(page);

    await press(failed, 'Overrule');
    await page.getByRole('radio', { name: /^wrong_table/ }).check();
    await page.getByLabel('Your name').fill('Sam');
    await expectUsable(page);
    await press(page, 'Save');
    await see(failed, /Set by Sam.*The rule said over_claim/);
    await page.goto(`${server.url}/#/runs/triage/failures`);
    await see(page, /RAG/);
    await follow(page, '1: wrong_table, hasty');
    expect(await page.getByRole('rowheader').allInnerTexts()).toEqual(['a\u00a0#1']);
  });

  test('task: a failure is measured down to its step, forked there, and overruled', async () => {
    let made = 0;
    await p.write({ 'turns.yaml': fatalCases([2]) });
    const page = await start(
      'fatal',
      { lost: withFatalStep(3, () => made++ === 0) },
      { cases: 'turns.yaml' },
    );
    await follow(page, 'Why it fails');
    await see(page, 'inferred from traces');
    await press(page, 'Measure why');
    await see(page, /In all, about 5 attempts/);
    await page.getByLabel('Spending cap').fill('50');
    await expectUsable(page);
    await press(page, 'Start');
    await see(page, 'Call 2 of 3: wrong_turn');
    await see(page, 'Tried again unchanged, 100% pass by luck');
    await expectUsable(page);

    await follow(page, 'at2, lost #1');
    await press(page, 'Overrule');
    await page.getByRole('radio', { name: /^bad_check/ }).check();
    await page.getByLabel('Your name').fill('Sam');
    await press(page, 'Save');
    await see(page, /Set by Sam.*The rule said wrong_answer/);

    await press(openStep(page), 'Fork from here');
    await page.getByLabel('The change').fill('Mind the turn.');
    await page.getByLabel('Attempts on each side').fill('1');
    await expectUsable(page);
    await press(page, 'Start the fork');
    const [fork, parent] = [
      page.locator('.panes.two .pane').first(),
      page.locator('.panes.two .pane').last(),
    ];
    await see(fork, /^met: equals/);
    await see(fork, 'Mind the turn.');
    expect(await parent.locator('.step').first().innerText()).toContain('calls wrong_turn');
    expect(await fork.getByText('kept', { exact: true }).count()).toBe(0);
    await expectUsable(page);
    await follow(fork, /^Show the \d+ earlier steps/);
    await see(fork, /^kept$/);
  });

  test.skipIf(lacksPrograms('bwrap'))(
    "patch: from the leaderboard to the edit, its diff, the judge's reasons and the tests",
    async () => {
      await p.write({ 'quantity.yaml': shopCase('quantity') });
      const edit = {
        name: 'edit_file',
        input: { path: 'src/price.js', old: 'item.cents', new: 'item.cents * 3' },
      };
      const score = { reason: 'It hard-codes the quantity.', level: 1 };
      const page = await start(
        'patch',
        {
          naive: (request) => act(request, [edit], 'Fixed.'),
          judge: () => ({ text: JSON.stringify({ mechanism: score, tests: score, completeness: score }) }),
        },
        { cases: 'quantity.yaml', judge: 'judge', variants: [{ id: 'naive', model: 'naive' }] },
      );
      await follow(page, 'naive');
      await follow(page, 'Attempt 1: fail');
      await follow(page, 'Last edit: edit_file');
      expect(await openStep(page).innerText()).toContain('new: item.cents * 3');
      await see(page.locator('.aside'), 'It hard-codes the quantity.');
      await see(page, '100 → 10');
      await expectUsable(page);
      const temporal = await page.getByRole('link', { name: 'Temporal' }).getAttribute('href');
      expect(decodeURIComponent(temporal)).toContain(
        `${server.uiUrl}/namespaces/default/workflows/run/patch/quantity/naive/1`,
      );

      await follow(page, 'Diff');
      await see(page, 'The reference');
      const added = (side) => page.locator('.diff').nth(side).locator('.added').allInnerTexts();
      expect(await added(0)).toEqual([expect.stringContaining('item.cents * 3')]);
      expect(await added(1)).toEqual(Array(2).fill(expect.stringContaining('item.quantity')));
      await expectUsable(page);
      await follow(page, 'Output');
      await see(page, 'exit 1');
    },
  );

  test.skipIf(lacksPrograms('bwrap', 'kubectl', ...controlPlanePrograms))(
    "ops: from the leaderboard to the command and the verifier's output",
    async () => {
      await p.write({
        'tasks/make-namespace/task.yaml': {
          script: [{ prompt: 'Create the namespace shop.' }],
          verifier: 'verify.sh',
          node: false,
        },
        'tasks/make-namespace/verify.sh': '#!/bin/sh\nkubectl get namespace shop\n',
      });
      const call = { name: 'shell', input: { command: 'kubectl create namespace shoop' } };
      const page = await start(
        'ops',
        { clumsy: (request) => act(request, [call], 'Done.') },
        { cases: 'tasks', cluster: { provider: 'local', node: false } },
      );
      await follow(page, 'Grid');
      await follow(page, 'Attempt 1: fail');
      await follow(page, 'Last tool call: shell');
      expect(await openStep(page).innerText()).toContain('namespace/shoop created');
      await follow(page, /^Output: /);
      await see(openStep(page), 'namespaces "shop" not found');
      await expectUsable(page);
    },
  );

  test('a live run streams, pauses, finishes and is rerun, with no reload', async () => {
    await p.write({ 'live-cards.yaml': cards(2) });
    const [first, second] = [gate(), gate()];
    const slow = async (request) => {
      await (request.turn === 0 ? first : second).opened;
      return act(request, [grep('thumbnails')], right.text);
    };
    const page = await start(
      'live',
      { slow },
      { cases: 'live-cards.yaml', sources: { logs }, concurrency: 1 },
      submit,
    );
    await see(page, '0 of 2');
    await press(page, 'Pause');
    await see(page.locator('.page-head'), 'paused');
    await press(page, 'Continue');
    await see(page, 'Time left');
    await expectUsable(page);

    const underWay = await page.getByRole('link', { name: /· slow #1/ }).getAttribute('href');
    const attempt = await visit(`${server.url}/${underWay}`);
    await see(attempt, 'running');
    first.open();
    await see(attempt.locator('.step.tool'), 'thumbnails');
    second.open();
    await see(attempt.locator('.badge.good'), 'pass');

    await see(page.locator('.page-head'), 'finished');
    await see(page, '[34.2%, 100%]');
    await press(page, 'Rerun');
    await page.getByRole('radio', { name: /One more attempt/ }).check();
    await press(page, 'Start the rerun');
    await see(page, /from live \(/);
    await see(page.locator('.page-head'), 'finished');
    await follow(page, 'Grid');
    await page.getByRole('link', { name: 'Attempt 2: pass' }).nth(1).waitFor();
  });

  test('a run is cancelled after a question, and then resumed', async () => {
    await p.write({ 'one-card.yaml': cards(1) });
    const held = gate();
    const page = await start(
      'stuck',
      { stuck: () => held.opened.then(() => right) },
      { cases: 'one-card.yaml' },
      submit,
    );
    await press(page, 'Cancel');
    await press(page, 'Cancel the run');
    await see(page.locator('.page-head .badge'), 'cancelled');
    held.open();
    await press(page, 'Resume');
    await see(page.locator('.page-head'), 'finished');
    await see(page.getByRole('table'), '100%');
  });
});
