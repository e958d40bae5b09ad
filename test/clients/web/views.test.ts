import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { serve } from '../../../clients/api/serve.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { expectUsable, follow, lacksBrowser, openStep, phone, press, see, useBrowser } from './browser.js';
import { markup, oddCase, storeRuns } from './stored-runs.js';

const attemptAt = (id) =>
  `runs/main/attempt?${new URLSearchParams({ case: id, variant: 'new', attempt: '1' })}`;

/** Each address, with something that only that view shows. */
const views = [
  ['runs', '48 of 48'],
  ['runs/main/leaderboard', 'Quality against cost'],
  ['runs/main/grid', 'Every attempt'],
  ['runs/main/compare?baseline=old&candidate=new', 'new is worse than old'],
  ['runs/main/failures', 'Token economics'],
  ['runs/main/failures?chart=causes&variant=new&bar=retrieval', '15 attempts of new'],
  ['runs/main/variant?variant=flaky:<b>', 'Left out of the rate'],
  ['runs/main/case?case=c2', 'Attempts that did not pass'],
  [`${attemptAt(oddCase)}&step=4`, 'lost try'],
  [`${attemptAt(oddCase)}&tab=Diff&b.variant=old&b.attempt=2`, 'The reference'],
  ['campaigns', '0 2 * * *'],
  ['campaigns/nightly', '▼ -40.0'],
];

describe.skipIf(lacksBrowser() || lacksPrograms('temporal'))('the dashboard', () => {
  const visit = useBrowser();
  let p;
  let server;
  const start = (options = {}) => serve({ port: 0, env: p.env, worker: false, ...options });
  const open = (address, options?) => visit(`${server.url}/#/${address}`, options);
  beforeAll(async () => {
    p = await project();
    await storeRuns(p.env);
    server = await start();
  });
  afterAll(async () => {
    await server?.close();
    await p?.close();
  });

  test.each([
    ['in light', { colorScheme: 'light' }],
    ['in dark on a phone', { colorScheme: 'dark', ...phone }],
  ])('has an address for every view, each usable %s', async (_, options) => {
    const page = await open('', options);
    for (const [address, text] of views) {
      await page.goto(`${server.url}/#/${address}`);
      await see(page, text);
      await expectUsable(page);
    }
  });

  test("shows the report's figures, and keeps a filter across views and reloads", async () => {
    const page = await open('runs/main');
    const row = page.getByRole('table', { name: 'Leaderboard' }).getByRole('row', { name: /flaky/ });
    expect(await row.innerText()).toMatch(/1 error\s+93.8%\s+\[\d.*\]\s+100%\s+85.7%.*not told apart/s);
    await see(page, /flaky:<b>: pass@1 leaves out 1 attempt.* 87.5% .* 93.8% .*leave out 1 case/);
    await page.getByLabel('size').selectOption('S');
    await see(row, '83.3%');
    await follow(page, 'Grid');
    await page.reload();
    await see(page, '3 cases with size=S');
    await press(page, 'Errors');
    expect(await page.getByRole('rowheader').allInnerTexts()).toEqual(['c2']);
  });

  test('gives a report without its analyses on request', async () => {
    const ask = async (query) => (await fetch(`${server.url}/api/v1/runs/main/report${query}`)).json();
    const [whole, lean] = [await ask(''), await ask('?analyses=false')];
    expect(whole.analyses).toHaveProperty('patch');
    expect(lean).toEqual({ ...whole, analyses: {} });
  });

  test('compares with a baseline from another run', async () => {
    const page = await open('runs/main/compare?candidate=new');
    await follow(page, 'Take the baseline from another run');
    await page.getByLabel("Baseline's run").selectOption('earlier');
    await see(page, /main:new cannot be told apart from earlier:new/);
    expect(await page.getByRole('rowheader').allInnerTexts()).toEqual(['c2']);
    await follow(page, 'Side by side');
    await page.getByRole('heading', { name: 'new #1 of main' }).waitFor();
    await page.getByRole('heading', { name: 'new #1 of earlier' }).waitFor();
  });

  test('goes from the grid to a step by keyboard alone', async () => {
    const page = await open('runs/main/grid');
    const tabTo = async (name) => {
      await see(page, name);
      while ((await page.evaluate(() => document.activeElement.textContent)) !== name)
        await page.keyboard.press('Tab');
    };
    await tabTo(oddCase);
    for (const key of ['ArrowDown', 'ArrowDown', ...Array(5).fill('ArrowRight'), 'Enter'])
      await page.keyboard.press(key);
    await tabTo('Last tool call: read_file');
    await page.keyboard.press('Enter');
    await openStep(page).waitFor();
    expect(page.url()).toContain('case=c3&variant=new&attempt=1&step=4');
    expect(await openStep(page).locator('summary:focus').count()).toBe(1);
  });

  test('pages a long trace, opens it at a linked step, and searches all of it', async () => {
    const page = await open(`${attemptAt('c2')}&step=205`);
    expect(await openStep(page).innerText()).toContain('needle 200.');
    expect(await page.locator('.step').count()).toBe(56);
    await page.getByLabel('Search the steps').fill('NEEDLE 17.');
    await see(page, '1 of 256 steps');
    await page.locator('.step summary').click();
    expect(await page.locator('.step mark').innerText()).toBe('needle 17.');
  });

  test('shows markup and terminal escapes as text, in an id, a trace and a diff', async () => {
    const shown = `\\x1b[31mred\\x1b[0m \\u202egnp.exe ${markup}`;
    const page = await open('runs/main/grid');
    await follow(page, oddCase);
    await follow(page, 'Attempt 1: fail');
    await follow(page, 'Last tool call');
    expect(await page.locator('h1').innerText()).toBe(oddCase);
    expect(await openStep(page).innerText()).toContain(shown);
    await follow(page, 'Diff');
    expect(await page.locator('.added').first().innerText()).toContain(shown);
    await page.getByLabel('Set beside').selectOption({ label: 'old #2: pass' });
    await see(page.locator('.pane').nth(1), 'Steps');
    expect(await page.locator('main :is(img, script)').count()).toBe(0);
  });

  test('says what is wrong with an address', async () => {
    const page = await open('', { expecting: /status of 4\d\d/ });
    const mistakes = [
      ['runs/nope', /no run named "nope"/],
      ['runs/main/leaderboard?where=size=XL', /Its values: L, S/],
      ['runs/main/case?case=nope', /no case named “nope”/],
      [attemptAt('nope'), /no case named "nope"/],
      ['campaigns/nope', /no campaign named "nope"/],
      ['elsewhere', /no such page/],
    ];
    for (const [address, message] of mistakes) {
      await page.goto(`${server.url}/#/${address}`);
      await see(page, message);
    }
  });

  test('says how to fill an empty store', async () => {
    const empty = await start({ env: { ...p.env, RETRIAL_STORE: `${p.dir}/empty` } });
    try {
      const page = await visit(empty.url);
      await see(page, 'retrial demo');
      await expectUsable(page);
      await follow(page, 'Campaigns');
      await see(page, 'No campaigns yet');
    } finally {
      await empty.close();
    }
  });

  test('says when the connection is lost, and recovers by itself', async () => {
    let brief = await start();
    try {
      const page = await visit(`${brief.url}/#/runs/main`, { expecting: /ERR_(CONNECTION|EMPTY)/ });
      await page.getByRole('button', { name: 'Rerun' }).waitFor();
      await brief.close();
      await see(page.getByRole('alert'), 'The connection to the server is lost');
      await follow(page, 'Why it fails');
      await see(page, 'The server cannot be reached');
      await expectUsable(page);
      brief = await start({ port: Number(new URL(brief.url).port) });
      await see(page, 'Token economics');
      await page.getByRole('alert').waitFor({ state: 'detached' });
    } finally {
      await brief.close();
    }
  });

  test('asks for a token, takes one from a link, and offers a viewer no controls', async () => {
    const [writer, viewer] = ['writer+token/0123456789abcdef=', 'viewer-token-0123456789abcdef'];
    const guarded = await start({
      env: { ...p.env, RETRIAL_API_TOKEN: writer, RETRIAL_API_READ_TOKEN: viewer },
    });
    try {
      const page = await visit(`${guarded.url}/#/runs/main`, { expecting: /status of 401/ });
      await page.getByLabel('Token').fill(` ${viewer} `);
      await press(page, 'Sign in');
      await page.getByRole('link', { name: 'Temporal' }).waitFor();
      await expectUsable(page);
      expect(await page.getByRole('button', { name: 'Rerun' }).count()).toBe(0);

      const linked = await visit(`${guarded.url}/#token=${writer}`);
      expect(linked.url()).not.toContain('token');
      await follow(linked, 'main');
      await linked.getByRole('button', { name: 'Rerun' }).waitFor();
    } finally {
      await guarded.close();
    }
  });
});
