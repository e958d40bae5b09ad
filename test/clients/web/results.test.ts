import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { serve } from '../../../clients/api/serve.js';
import { renderReport } from '../../../clients/render/index.js';
import { report } from '../../../clients/sdk/report.js';
import { importK8sResults } from '../../../kinds/ops/commands/import-results.js';
import { madeUpRun } from '../../domain/report/made-up-run.js';
import { storeRun } from '../../domain/report/stored-run.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { expectUsable, follow, lacksBrowser, phone, see, useBrowser } from './browser.js';

const long = (end) => `${'unbroken'.repeat(20)}${end}`;

describe.skipIf(lacksBrowser() || lacksPrograms('temporal'))("a run's results", () => {
  const visit = useBrowser();
  let p;
  let server;
  const open = (address, options?) => visit(`${server.url}/#/runs/${address}`, options);
  beforeAll(async () => {
    const row = (name) => JSON.stringify({ name, llmConfig: { id: 'm', model: 'm' }, result: 'success' });
    p = await project({ 'rows.jsonl': [...'abc'.repeat(5), 'a'].map(row).join('\n') });
    const services = await openServices(p.env);
    const store = async (id, grid, { run = {}, ...rest } = {}) => {
      const made = madeUpRun(grid, { run: { id, ...run }, ...rest });
      const testCase = { kind: 'patch', id: 'any', labels: {}, snapshot: 's', issue: 'Fix it.' };
      const blob = await services.blobs.putJson(testCase);
      made.run.cases = made.run.cases.map((entry) => ({ ...entry, blob }));
      await storeRun(services, made);
    };
    const labels = ['S', 'S', 'L', 'L', 'L'].map((size) => ({ size, team: size === 'S' ? 'web' : 'db' }));
    await store('main', { a: 'F F P P P', b: 'P F P P E', c: 'P P F F F' }, { labels });
    await store(
      'tied',
      { [long('z')]: 'FF PF', [long('y')]: 'PP PF', [long('x')]: 'PF PP' },
      { ids: [long('1'), long('2')] },
    );
    await store(
      'again',
      { a: 'P P F' },
      {
        run: { parent: { runId: 'main', how: 'rerun' } },
        result: ({ outcome }) => (outcome === 'pass' ? { inheritedFrom: 'main' } : {}),
      },
    );
    await importK8sResults(`${p.dir}/rows.jsonl`, { id: 'imported', env: p.env });
    server = await serve({ port: 0, env: p.env, worker: false });
  });
  afterAll(async () => {
    await server?.close();
    await p?.close();
  });

  test('a filter that cannot be fetched gives an error and no figures, until it can be', async () => {
    const page = await open('main', { expecting: /ERR_INTERNET_DISCONNECTED/ });
    await see(page, '60%');
    await page.context().setOffline(true);
    await page.getByLabel('size').selectOption('S');
    await see(page, 'The server cannot be reached');
    expect(await page.getByRole('table').count()).toBe(0);
    await expectUsable(page);
    await page.context().setOffline(false);
    await see(page, '2 cases with size=S');
  });

  test('the pair outlasts a filter, and the filter outlasts a visit to an attempt', async () => {
    const page = await open('main/compare');
    await see(page, /b cannot be told apart from a/);
    await page.getByLabel('size').selectOption('S');
    await see(page, '2 cases with size=S');
    await see(page, /b cannot be told apart from a on these 2 cases/);
    await expectUsable(page);
    await follow(page, 'Side by side');
    const attempt = page.url();
    for (const back of [/^main/, 'Grid', 'All attempts at this case', /^a$/]) {
      await page.goto(attempt);
      await follow(page, back);
      await see(page, '2 cases with size=S');
    }
  });

  test('filters that leave no case say so, in every view', async () => {
    const page = await open('main?where=size=S');
    await page.getByLabel('team').selectOption('db');
    for (const tab of ['Grid', 'Compare', 'Why it fails', 'Leaderboard']) {
      await follow(page, tab);
      await see(page, 'No cases match');
      expect(await page.getByRole('table').count()).toBe(0);
    }
    await expectUsable(page);
    await follow(page, 'Clear the filters');
    await see(page, '60%');
  });

  test('compared rates say that they are on the shared cases', async () => {
    const page = await open('main/compare?baseline=a&candidate=b');
    await see(page, "may differ from the leaderboard's");
    expect(await page.locator('.facts').innerText()).toMatch(/Baseline\s+50.0%\s+\[.*\] on 4 shared cases/);
    await expectUsable(page);
  });

  test('a stray sixth row of an import counts, but sets neither k nor the attempts that were due', async () => {
    const page = await open('imported');
    await page.getByRole('columnheader', { name: 'pass@5' }).waitFor();
    expect(await page.locator('main').innerText()).not.toMatch(/partial|not made/);
    await expectUsable(page);
    const text = await renderReport(await report('imported', { env: p.env }), 'md');
    expect(text).toMatch(/pass@5[\s\S]*16\/16/);
  });

  test("tied variants share a rank in the CLI's order, and long ids leave the tables readable", async () => {
    const page = await open('tied');
    const table = page.getByRole('table', { name: 'Leaderboard' });
    await table.waitFor();
    expect(await table.locator('.rank').allInnerTexts()).toEqual(['1', '1', '3']);
    expect(await page.locator('.pairs thead .rank').allInnerTexts()).toEqual(['1a', '1b', '3']);
    const text = await renderReport(await report('tied', { env: p.env }), 'md');
    const inText = [...new Set(text.match(/(unbroken)+[xyz]/g))];
    expect(await table.locator('.name').allInnerTexts()).toEqual(inText);

    const overflow = () =>
      page
        .locator('.scrolls')
        .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
    const views = [
      'leaderboard',
      'grid',
      `compare?baseline=${long('z')}&candidate=${long('y')}`,
      `variant?variant=${long('z')}`,
      `case?case=${long('1')}`,
    ];
    for (const viewport of [{ width: 1280, height: 720 }, phone.viewport]) {
      await page.setViewportSize(viewport);
      for (const view of views) {
        await page.goto(`${server.url}/#/runs/tied/${view}`);
        await expectUsable(page);
        if (viewport !== phone.viewport) expect(await overflow(), view).toBe(0);
      }
    }
  });

  test("a rerun's head says what it kept and what it made", async () => {
    const page = await open('again');
    await see(page.locator('.page-head'), '2 attempts kept, 1 made');
    await expectUsable(page);
  });
});
