import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { cardOf, cards, right, scene, wrong } from '../clients/api/scene.js';

let s: Awaited<ReturnType<typeof scene>>;

beforeAll(async () => {
  s = await scene({ 'cards.yaml': cards(2) });
});
afterAll(() => s?.close());

const rates = (report) => report.variants.map(({ passRate }) => passRate.value);

async function first(id, suite) {
  await s.write({ [`${id}.yaml`]: suite });
  return s.complete('/runs', { id, suite: join(s.dir, `${id}.yaml`) });
}

async function filesOf(runId) {
  const entries = await readdir(join(s.env.RETRIAL_HOME, 'store/runs', runId), {
    recursive: true,
    withFileTypes: true,
  });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Promise.all(paths.sort().map(async (path) => [path, await readFile(path, 'utf8')]));
}

describe('changing one of three variants', () => {
  let parentFiles: unknown;

  beforeAll(async () => {
    const suite = s.suite({ a: 'a', b: 'b', c: 'c' });
    suite.variants[1].skills = ['skill.txt'];
    await s.write({ 'skill.txt': 'Be quick.' });
    s.scripts.b = (request) => (JSON.stringify(request.body).includes('Be careful') ? right : wrong);
    expect(rates(await first('three', suite))).toEqual([1, 0, 1]);
    parentFiles = await filesOf('three');
    await s.write({ 'skill.txt': 'Be careful.' });
  });

  it('estimates that variant alone, from what it cost before, and starts nothing', async () => {
    const forecast = await s.json('rerun', 'three', '--dry-run', '--id', 'never');
    expect(forecast).toMatchObject({
      attempts: 2,
      measured: 2,
      usd: 2,
      variants: [{ usd: 0 }, { usd: 2 }, { usd: 0 }],
    });
    expect((await s.call('GET', '/runs/never')).status).toBe(404);
  });

  it('calls the model for that one only, in a new run that names its parent and alters nothing', async () => {
    const report = await s.json('rerun', 'three', '--id', 'three-2');
    expect(['a', 'b', 'c'].map((name) => s.calls(name).length)).toEqual([2, 4, 2]);
    expect(rates(report)).toEqual([1, 1, 1]);
    expect(report.parent).toEqual({ runId: 'three', how: 'rerun of errors, what changed' });
    expect(report.spend.inherited).toMatchObject({ attempts: 4, usd: 4 });
    expect((await s.ok('GET', '/runs/three-2')).tally).toMatchObject({ planned: 6, pass: 6, usd: 2 });
    expect(await filesOf('three')).toEqual(parentFiles);
  });

  it('pays nothing when nothing changed, and finds each trace through the chain of parents', async () => {
    const report = await s.complete('/runs/three-2/reruns', { id: 'three-3' });
    expect(report.calls).toEqual([]);
    const { items } = await s.ok('GET', '/runs/three-3/attempts?case=c1');
    expect(items.map((result) => result.inheritedFrom)).toEqual(['three', 'three-2', 'three']);
    expect(await s.trace('three-3', 'c1', 'a')).toEqual(await s.trace('three', 'c1', 'a'));
  });
});

describe('a run with a failure and an error', () => {
  beforeAll(async () => {
    s.scripts.failing = (request) => (cardOf(request) === 'c1' ? wrong : right);
    s.scripts.broken = (request) => (cardOf(request) === 'c2' ? { status: 500 } : right);
    const report = await first('mixed', s.suite({ failing: 'failing', broken: 'broken' }));
    expect(report.tally).toMatchObject({ pass: 2, fail: 1, error: 1 });
    s.scripts.failing = s.scripts.broken = () => right;
  });

  it('makes only the errors again', async () => {
    const report = await s.complete('/runs/mixed/reruns', { errors: true });
    expect(report.calls).toEqual(['broken c2']);
    expect(report.tally).toMatchObject({ pass: 3, fail: 1, error: 0 });
  });

  it('never raises the rate by rerunning failures, however often', async () => {
    const once = await s.complete('/runs/mixed/reruns', { failures: true });
    const twice = await s.complete(`/runs/${once.runId}/reruns`, { failures: true });
    expect([once.calls, twice.calls]).toEqual([['failing c1'], ['failing c1']]);
    expect(twice.variants[0]).toMatchObject({ passRate: { value: 0.5 }, passAtK: { 1: 0.5 }, extra: 2 });
    expect(twice.cases[0].cells[0].stability).toBe('flaky');
  });

  it('pays only for the further attempts', async () => {
    const report = await s.complete('/runs/mixed/reruns', { attempts: 2 });
    expect(report.calls).toEqual(['broken c1', 'broken c2', 'failing c1', 'failing c2']);
    expect(report).toMatchObject({ attempts: 2, variants: [{ passes: 3, scored: 4 }, { errors: 1 }] });
  });

  it('never raises the rate by choosing the failed cases by name', async () => {
    const report = await s.complete('/runs/mixed/reruns', { select: 'c1', variants: ['failing'] });
    expect(report.calls).toEqual(['failing c1']);
    expect(report.variants[0]).toMatchObject({ passRate: { value: 0.5 }, extra: 1 });
  });

  it("keeps a person's label, and advises a rerun for an error that resuming would not try", async () => {
    const label = '/label?case=c1&variant=failing';
    await s.ok('PUT', `/runs/mixed${label}`, { tag: 'over_claim', by: 'tester' });
    const { exitCode, stderr } = await s.cli('rerun', 'mixed', '--changed', '--id', 'heir');
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('retrial rerun heir --errors')]);
    const labelled = async (runId) =>
      (await s.ok('GET', `/runs/${runId}/attempts?finding=label.tag=over_claim`)).total;
    expect(await labelled('heir')).toBe(1);
    await s.ok('DELETE', `/runs/heir${label}`);
    expect([await labelled('heir'), await labelled('mixed')]).toEqual([0, 1]);
  });

  it('makes chosen cases afresh, and warns that picking them can flatter the rate', async () => {
    const report = await s.complete('/runs/mixed/reruns', { select: 'c1|c2', variants: ['failing'] });
    expect(report.calls).toEqual(['failing c1', 'failing c2']);
    expect(report.caveats.join()).toContain('picked for failing');
  });

  it.each([
    [{ variants: ['nobody'] }, 404, 'no variant named "nobody"'],
    [{ select: 'zzz' }, 400, 'no case has an id that matches'],
    [{ select: '(' }, 400, '--select'],
    [{ attempts: 1 }, 400, 'already has 1'],
    [{ id: 'mixed' }, 409, 'already a run named mixed'],
    [{ eror: true }, 400, 'eror'],
  ])('refuses %j', async (body, status, cause) => {
    const before = (await s.ok('GET', '/runs')).total;
    expect(await s.call('POST', '/runs/mixed/reruns', body)).toMatchObject({
      status,
      body: { detail: expect.stringContaining(cause) },
    });
    expect((await s.ok('GET', '/runs')).total).toBe(before);
  });
});

describe('regrading', () => {
  const verdict = (level) => () => {
    const answer = { reason: 'Scripted', level };
    return { text: JSON.stringify({ mechanism: answer, tests: answer, completeness: answer }) };
  };
  const suite = (fields = {}) => ({
    ...s.suite({ fixer: 'fixer', a: 'kind', b: 'strict', c: 'down' }),
    cases: 'bug.yaml',
    variants: [{ id: 'fixer', model: 'fixer' }],
    judge: 'kind',
    ...fields,
  });

  beforeAll(async () => {
    const fix = { name: 'write_file', input: { path: 'limit.txt', content: '10\n' } };
    s.scripts.fixer = ({ turn }) => (turn === 0 ? { toolCalls: [fix] } : { text: 'Raised it.' });
    Object.assign(s.scripts, { kind: verdict(4), strict: verdict(2), down: () => ({ status: 500 }) });
    await s.write({
      'repo/limit.txt': '1\n',
      'fix.diff': '--- a/limit.txt\n+++ b/limit.txt\n@@ -1 +1 @@\n-1\n+10\n',
      'bug.yaml': { id: 'limit', repo: './repo', issue: 'The limit is too low', reference: './fix.diff' },
    });
    expect(await first('judged', suite())).toMatchObject({
      calls: ['fixer', 'fixer', 'kind'],
      tally: { pass: 1 },
    });
  });

  it('asks the new judge and no agent, and pays for the judge alone', async () => {
    const report = await s.json('regrade', 'judged', '--judge', 'strict', '--id', 'strictly');
    expect(rates(report)).toEqual([0]);
    expect(['fixer', 'strict'].map((name) => s.calls(name).length)).toEqual([2, 1]);
    expect((await s.ok('GET', '/runs/strictly')).tally.usd).toBe(1);
    const judges = async (runId) =>
      (await s.trace(runId, 'limit')).filter(({ type }) => type === 'judge_call').map(({ model }) => model);
    expect([await judges('judged'), await judges('strictly')]).toEqual([['kind'], ['strict']]);
  });

  it('grades afresh by a new rubric', async () => {
    await s.write({
      'judged.yaml': suite({ judge: 'strict', passMarks: { mechanism: 2, completeness: 2 } }),
    });
    expect(await s.complete('/runs/strictly/regrades', {})).toMatchObject({
      calls: ['strict'],
      tally: { pass: 1 },
    });
  });

  it("reruns an error of the judge's without calling the agent", async () => {
    const failed = await s.complete('/runs/judged/regrades', { judge: ['down'] });
    expect(failed.tally.error).toBe(1);
    s.scripts.down = verdict(4);
    expect(await s.complete(`/runs/${failed.runId}/reruns`, { errors: true })).toMatchObject({
      calls: ['down'],
      tally: { pass: 1 },
    });
  });

  it('calls no agent for an attempt that left no evidence, and uses the corrected answers', async () => {
    await s.write({ 'cards.yaml': cards(2).map((card) => ({ ...card, expected_verdict: 'code_bug' })) });
    expect(await s.complete('/runs/mixed/regrades', {})).toMatchObject({
      calls: [],
      tally: { pass: 0, error: 1 },
    });
  });
});
