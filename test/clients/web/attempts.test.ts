import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { keys } from '../../../adapters/store/keys.js';
import { serve } from '../../../clients/api/serve.js';
import { traceText } from '../../../clients/render/trace.js';
import { label } from '../../../clients/sdk/label.js';
import { run, submit } from '../../../clients/sdk/run.js';
import { trace } from '../../../clients/sdk/trace.js';
import { patchFindings } from '../../../kinds/patch/schema/findings.js';
import { madeUpRun } from '../../domain/report/made-up-run.js';
import { storeRun } from '../../domain/report/stored-run.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { cards, eventually, gate, right, wrong } from '../api/scene.js';
import { expectUsable, follow, lacksBrowser, openStep, press, see, useBrowser } from './browser.js';
import { storeRuns } from './stored-runs.js';

describe.skipIf(lacksBrowser() || lacksPrograms('temporal'))("an attempt's page", () => {
  const visit = useBrowser();
  const scripts = {};
  let model;
  let p;
  let server;
  const open = (runId, query = 'case=c1&variant=agent') =>
    visit(`${server.url}/#/runs/${runId}/attempt?${query}`);
  const api = (path, init?) => fetch(`${server.url}/api/v1/runs/${path}`, init);
  const post = (path) =>
    api(path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' });
  const stateOf = (page, state) => see(page.locator('.pane .badge'), state);
  const asked = (id) => model.requests.filter((request) => request.model === id);
  const never = () => new Promise(() => undefined);
  beforeAll(async () => {
    model = await scriptedModel((request) => scripts[request.model](request));
    p = await project({ 'card.yaml': cards(1), 'cards.yaml': cards(2), 'task.txt': 'Be brief. {{task}}' });
    await storeRuns(p.env);
    server = await serve({ port: 0, env: p.env });
  });
  afterAll(async () => {
    await server?.close();
    await Promise.all([p?.close(), model?.close()]);
  });

  /** Writes a suite whose one variant is `agent`, and gives its path. */
  async function suite(id, script, fields = {}, variant = {}) {
    scripts[id] = script;
    const models = { main: { ...model.spec(), model: id, retryFor: '1ms' } };
    const variants = [{ id: 'agent', model: 'main', ...variant }];
    await p.write({ [`${id}.yaml`]: { cases: 'card.yaml', attempts: 1, models, variants, ...fields } });
    return `${p.dir}/${id}.yaml`;
  }

  /** Stores a run of patch cases. */
  async function store(id, grid, result, traceOf?) {
    const services = await openServices(p.env);
    const { cases } = await services.runs.get('main');
    const made = madeUpRun(grid, { run: { id }, result });
    made.run.cases = made.run.cases.map((entry) => ({ ...entry, blob: cases[0].blob }));
    await storeRun(services, made, { traceOf });
  }

  test('the address names the step that is opened, and opening or closing it moves nothing', async () => {
    const page = await open('main', 'case=c2&variant=new&step=150');
    const row = page.locator('.step summary', { hasText: 'file-147.js' });
    await row.scrollIntoViewIfNeeded();
    const before = await row.boundingBox();
    await row.click();
    await page.waitForURL(/step=152/);
    const shared = await visit(page.url());
    expect(await openStep(shared).innerText()).toContain('needle 147.');
    await expectUsable(shared);
    await row.click();
    await page.waitForURL((url) => !url.hash.includes('step='));
    expect(await row.boundingBox()).toEqual(before);
  });

  test('side by side, the first step that differs is marked, whatever the times and the lost tries', async () => {
    const read = (output) => ({
      type: 'tool_result',
      callId: 'a',
      name: 'read',
      output,
      isError: false,
      ms: 1,
    });
    const started = { type: 'try_started', worker: 'w', resumed: false };
    await store('pair', { agent: 'PF' }, undefined, async ({ attempt }) => [
      ...(attempt === 2 ? [started, read('lost')] : []),
      started,
      read(`same, in ${attempt}ms`),
      read(`file ${attempt}`),
      read(`later ${attempt}`),
    ]);
    const page = await open('pair', 'case=c1&variant=agent&b.variant=agent&b.attempt=2');
    const marked = page.locator('.step', { hasText: 'first difference' }).locator('.seq');
    await marked.nth(1).waitFor();
    expect(await marked.allInnerTexts()).toEqual(['2', '4']);
    await follow(page.locator('.pane').last(), /^step 4$/);
    await see(openStep(page), 'file 2');
    await expectUsable(page);
  });

  test("the hidden tests' card begins with the listed tests that decided", async () => {
    const problems = [{ id: 'test_guard', list: 'passToPass', status: 'missing' }];
    await store('tests', { agent: 'FP' }, ({ outcome }) => ({
      findings: patchFindings.parse({
        kind: 'patch',
        tests: {
          failToPass: { good: 1, of: 1 },
          passToPass: { good: outcome === 'fail' ? 2 : 3, of: 3 },
          problems: outcome === 'fail' ? problems : [],
          setAside: [],
        },
      }),
    }));
    const page = await open('tests');
    expect(await page.locator('.card', { hasText: 'Hidden tests' }).innerText()).toMatch(
      /^Hidden tests\s+It failed because 1 listed test did not pass:\s+test_guard\s+✕\s+did not run\s+Should still pass/,
    );
    await expectUsable(page);
    await page.goto(`${page.url()}&attempt=2`);
    await see(page, 'It passed because all 4 listed tests did.');
  });

  test("a task of several steps shows each one's rewards and prompt, and its scores lead to two attempts", async () => {
    const part = (text) => [
      { type: 'note', text: 'A step begins', beginsStep: true },
      { type: 'prompt', role: 'user', text },
    ];
    const result = ({ variant }) => {
      const reward = variant === 'agent' ? 1 / 3 : 1;
      const steps = ['build', 'ship'].map((name) => ({ name, rewards: { reward } }));
      return { scores: { reward }, findings: { kind: 'task', answer: '', checks: [], steps } };
    };
    await store('steps', { agent: 'F', other: 'P' }, result, async () => [
      ...part('Build it.'),
      ...part('Ship it.'),
    ]);
    const page = await visit(`${server.url}/#/runs/steps/compare?score=reward`);
    await follow(page, 'Side by side');
    const lower = page.locator('.pane').first();
    await see(lower.locator('.card', { hasText: 'Rewards' }), /^0.333/);
    await expectUsable(page);
    await follow(lower, 'Task');
    await see(lower, 'Part 2 of the task');
    expect(await lower.locator('pre').allInnerTexts()).toEqual(['Build it.', 'Ship it.']);
  });

  describe('of a failed triage', () => {
    beforeAll(async () => {
      const variant = { prompts: { task: 'task.txt' }, instructions: 'Mind the logs.' };
      await run(await suite('tagged', () => wrong, {}, variant), { id: 'tagged', env: p.env });
    });

    test("Task shows the variant's own template as the model got it", async () => {
      const page = await open('tagged', 'case=c1&variant=agent&tab=Task');
      const told = await page
        .locator('.card', { hasText: 'What the agent was told' })
        .locator('pre')
        .textContent();
      expect(told).toMatch(/^Be brief\. /);
      expect(told).toBe(asked('tagged')[0].messages[0].text);
      await see(page, 'Mind the logs.');
      await page.getByRole('link', { name: 'Temporal' }).waitFor();
      await expectUsable(page);
    });

    test('an overruled tag is the reason everywhere, keeps its note, and can be undone', async () => {
      const page = await open('tagged');
      const overrule = async (tag, note?) => {
        await press(page, 'Overrule');
        await page.getByRole('radio', { name: tag }).check();
        await page.getByLabel('Your name').fill('Sam');
        if (note) await page.getByLabel('Why', { exact: true }).fill(note);
        await press(page, 'Save');
        await see(page.locator('.reason'), tag);
      };
      const elsewhere = async () => [
        traceText(await trace('tagged', { case: 'c1', env: p.env })),
        await (await api('tagged/report?format=junit')).text(),
      ];
      await overrule(/^format/, 'It meant well');
      await overrule(/^wrong_table/);
      const reason =
        'wrong_table: set by Sam (It meant well), in place of no_ground: No verdict can be read (rule 1)';
      expect(await page.locator('.reason').innerText()).toBe(reason);
      for (const text of await elsewhere()) expect(text).toContain(reason);
      await expectUsable(page);

      const ref = { runId: 'tagged', case: 'c1', variant: 'agent', attempt: 1 };
      const noteAfter = async (note) =>
        (await label(ref, 'format', { note, env: p.env })).findings.label.note;
      expect([await noteAfter(undefined), await noteAfter('')]).toEqual(['It meant well', undefined]);

      await press(page, 'Undo');
      await see(page.locator('.reason'), /^no_ground/);
      for (const text of await elsewhere()) expect(text).not.toContain('set by');
    });
  });

  test.skipIf(lacksPrograms('bwrap'))('the notice of a cut is on the stream that was cut', async () => {
    const flood = (bytes) => `head -c ${2 ** 20 + bytes} /dev/zero | tr '\\0' x`;
    const variants = [
      { id: 'out', agent: { command: ['sh', '-c', `${flood(100)}; echo small >&2`] } },
      { id: 'err', agent: { command: ['sh', '-c', `${flood(200)} >&2; echo small`] } },
    ];
    await run(await suite('cut', never, { variants }), { id: 'cut', env: p.env });
    for (const [variant, stream, bytes] of [
      ['out', 'agent', 100],
      ['err', 'agent stderr', 200],
    ]) {
      const page = await open('cut', `case=c1&variant=${variant}&tab=Output`);
      await see(page, `less ${bytes} bytes that were cut`);
      expect(await page.locator('.card', { hasText: 'that were cut' }).locator('h2').allInnerTexts()).toEqual(
        [stream],
      );
      await expectUsable(page);
    }
  });

  test('an error that a resumed run tries again streams its steps, and the page stays where its reader is', async () => {
    const many = (count) => ({
      toolCalls: Array.from({ length: count }, () => ({ name: 'no_such_tool', input: {} })),
    });
    const [first, second] = [gate(), gate()];
    const path = await suite(
      'again',
      () => (asked('again').length === 1 ? { status: 400, error: 'Gone for now' } : never()),
      { cases: 'cards.yaml', concurrency: 1, budget: { toolCalls: 200 } },
    );
    await submit(path, { id: 'again', env: p.env });
    await eventually(() => expect(asked('again').length).toBeGreaterThan(1));
    const { items } = await (await api('again/attempts?outcome=error')).json();
    const query = `case=${items[0].case}&variant=agent`;
    await post('again/cancel');
    await eventually(async () =>
      expect(await (await api('again')).json()).toMatchObject({ state: 'cancelled' }),
    );
    const page = await open('again', query);
    await stateOf(page, 'error');

    scripts.again = async ({ turn, messages }) => {
      if (!messages[0].text.includes(`Report ${items[0].case}.`)) return right;
      await [undefined, first, second][turn]?.opened;
      return turn < 2 ? many(55) : right;
    };
    await post('again/resume');
    await stateOf(page, 'running');
    expect(await page.locator('.reason').count()).toBe(0);
    await page.locator('.step.tool').nth(54).waitFor();
    await expectUsable(page);
    const row = page.locator('.step.tool').nth(30);
    await row.scrollIntoViewIfNeeded();
    const place = async () => [
      await row.locator('.seq').innerText(),
      Math.round((await row.boundingBox()).y),
    ];
    const before = await place();
    first.open();
    await see(page, /1–100 of 11\d/);
    expect(await place()).toEqual(before);
    second.open();
    await stateOf(page, 'pass');
  });

  test('a late bill does not hide the live step that has its number', async () => {
    const [first, second] = [gate(), gate()];
    const path = await suite('thawed', async ({ turn }) => {
      await [first, second][turn].opened;
      return turn === 0 ? { toolCalls: [{ name: 'no_such_tool', input: {} }] } : right;
    });
    await submit(path, { id: 'thawed', env: p.env });
    const { store, runs } = await openServices(p.env);
    const ref = { runId: 'thawed', case: 'c1', variant: 'agent', attempt: 1 };
    await eventually(async () => expect((await runs.trace(ref)).at(-1)).toMatchObject({ role: 'user' }));
    const { format, seq, at, clockMs } = (await runs.trace(ref)).at(-1);
    const bill = { by: 'agent', tokens: { input: 9, output: 1, cacheRead: 0, cacheWrite: 0 }, usd: 0 };
    const late = { format, seq: seq + 1, try: 1, at, clockMs, type: 'late_call', ...bill };
    await store.put(keys.lateEvent(ref, 'thawed'), JSON.stringify(late));

    const page = await open('thawed');
    await see(page, 'late reply');
    first.open();
    await page.locator('.step.tool').waitFor();
    expect(await page.locator('.step.model').count()).toBe(1);
    second.open();
    await stateOf(page, 'pass');
  });

  test('an attempt in a batch is running with no link to a workflow, and interrupted once its command is killed', async () => {
    await p.write({ 'q.csv': ['id', ...Array(120).keys()].join('\n') });
    const fields = {
      cases: 'q.csv',
      template: { prompt: '{{id}}', expect: { equals: 'yes' } },
      concurrency: 1,
    };
    const path = await suite('bulk', () => (asked('bulk').length < 3 ? { text: 'yes' } : never()), fields);
    const command = p.cli('run', path, '--id', 'bulk');
    await eventually(() => expect(asked('bulk')).toHaveLength(3));
    const page = await open('bulk', `case=${asked('bulk')[2].messages[0].text}&variant=agent`);
    await stateOf(page, 'running');
    expect(await page.getByRole('link', { name: 'Temporal' }).count()).toBe(0);
    command.kill('SIGKILL');
    await stateOf(page, 'interrupted');
    await see(page, 'retrial resume bulk');
    await expectUsable(page);
  });
});
