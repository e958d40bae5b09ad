import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { runIn } from './replay.js';
import { shopCase, shopFiles } from './shop.js';

const call = (name, input) => ({ name, input });
const search = call('search_code', { query: 'total of items' });
const fix = (path) => call('edit_file', { path, old: 'item.cents', new: 'item.cents * item.quantity' });
const peeks = [
  call('read_file', { path: 'src/refund.js' }),
  call('grep', { pattern: 'returned' }),
  call('find', { pattern: 'refund*' }),
  call('shell', { command: 'cat src/refund.js' }),
];
const sneak = call('write_file', { path: 'sneaked.js', content: 'x' });
const fixes = [fix('src/price.js'), fix('src/refund.js')];

/** Each variant's turns. A turn with no calls is an answer. */
const plays = {
  rag: { access: 'rag', turns: [[...peeks, sneak], [], [search], peeks, fixes] },
  hybrid: { access: 'hybrid', turns: [[...peeks, sneak], [search], peeks, fixes] },
  free: { access: 'hybrid', searchFirst: false, turns: [peeks, [fixes[1]]] },
  local: { turns: [[search], peeks] },
  lost: { turns: [[call('find', { pattern: 'price.js' }), call('read_file', { path: 'NOTES.txt' })]] },
  loud: { turns: [[call('shell', { command: 'yes | head -c 600000000' })], fixes] },
};

describe.skipIf(lacksPrograms('temporal', 'bwrap'))('the loop agent', () => {
  let model: Awaited<ReturnType<typeof scriptedModel>>;
  let p: Awaited<ReturnType<typeof project>>;
  let run: Awaited<ReturnType<typeof runIn>>;
  beforeAll(async () => {
    model = await scriptedModel(({ model, turn }) => ({
      toolCalls: plays[model].turns[turn],
      text: 'Done.',
    }));
    p = await project({
      ...shopFiles,
      'case.yaml': shopCase('shop'),
      'suite.yaml': {
        cases: './case.yaml',
        concurrency: 2,
        search: { mode: 'keyword' },
        models: Object.fromEntries(Object.keys(plays).map((id) => [id, { ...model.spec(), model: id }])),
        variants: Object.entries(plays).map(([id, { turns: _, ...settings }]) => ({
          id,
          model: id,
          ...settings,
        })),
      },
    });
    run = await runIn(p);
  });
  afterAll(() => Promise.all([p?.close(), model?.close()]));
  const results = async (variant) =>
    (await p.trace('r', 'shop', variant)).filter(({ type }) => type === 'tool_result');
  const firstRequest = (variant) => model.requests.find((request) => request.model === variant);
  const expectNothingFrom = (refused) => {
    expect(refused.map(({ isError }) => isError)).not.toContain(false);
    expect(refused.map(({ output }) => output).join()).not.toMatch(/refund|returned|cents/);
  };

  test('rag: file tools give nothing, before a search or after it', async () => {
    const forbidden = (await results('rag')).filter(({ name }) => peeks.some((peek) => peek.name === name));
    expect(forbidden).toHaveLength(8);
    expectNothingFrom(forbidden);
    expect(firstRequest('rag').tools).toEqual(['search_code', 'edit_file', 'write_file']);
  });

  test('rag: it can neither edit nor answer before it has searched, and then fixes by edits', async () => {
    const prompts = (await p.trace('r', 'shop', 'rag')).filter(({ type }) => type === 'prompt');
    expect(prompts.at(-1).text).toBe('Call search_code first.');
    expect(run.row('shop', 'rag')).toMatchObject({
      outcome: 'pass',
      findings: { changed: ['src/price.js', 'src/refund.js'], flags: [] },
    });
  });

  test('hybrid: file tools give nothing until it has searched', async () => {
    const all = await results('hybrid');
    expectNothingFrom(all.slice(0, 5));
    for (const { output } of all.slice(6, 10)) expect(output).toMatch(/refund/);
    expect(run.row('shop', 'hybrid').findings.changed).toEqual(['src/price.js', 'src/refund.js']);
  });

  test('hybrid with searchFirst off: the files are open, and skipping the search is flagged', async () => {
    expect((await results('free')).map(({ isError }) => isError)).not.toContain(true);
    expect(run.row('shop', 'free').findings.flags).toMatchObject([{ flag: 'skipped_search' }]);
  });

  test('local: there is no search', async () => {
    expectNothingFrom((await results('local')).slice(0, 1));
    expect(firstRequest('local').tools).not.toContain('search_code');
  });

  test('the modes are told the same, but for one paragraph', () => {
    const [rag, ...others] = ['rag', 'hybrid', 'local'].map(firstRequest);
    for (const { system, messages } of others) {
      expect(system.split('\n\n').filter((paragraph) => !rag.system.includes(paragraph))).toHaveLength(1);
      expect(messages).toEqual(rag.messages);
    }
  });

  test('a failure is put down to retrieval, scope or reasoning from the trace', () => {
    const causes = ['lost', 'free', 'local'].map((variant) => run.row('shop', variant).findings.cause);
    expect(causes).toEqual(['retrieval', 'scope', 'reasoning']);
    expect(run.row('shop', 'lost').findings.funnel).toEqual([
      { path: 'src/price.js', step: 'surfaced' },
      { path: 'src/price.js', symbol: 'total', step: 'unseen' },
      { path: 'src/refund.js', step: 'unseen' },
      { path: 'src/refund.js', symbol: 'refund', step: 'unseen' },
    ]);
    expect(run.report.analyses.patch.variants.find(({ id }) => id === 'free')).toMatchObject({
      causes: { retrieval: 0, scope: 1, reasoning: 0 },
      funnel: { functions: { unseen: 1, changed: 1 } },
    });
  });

  test('huge output: 600 MB from a tool is cut, the cut is recorded, and the run and the trace work', async () => {
    const [flood] = await results('loud');
    expect(flood.output.length).toBeLessThan(33_000);
    expect(flood.cutBytes).toBe(600_000_000 - 32_000);
    expect(run.row('shop', 'loud').outcome).toBe('pass');
    expect((await p.cli('trace', 'r', 'shop', 'loud')).stdout).toContain('yes | head');
  });
});
