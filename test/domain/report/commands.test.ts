import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openServices } from '../../../adapters/services.js';
import { madeUpRun, times } from './made-up-run.js';
import { storeRun } from './stored-run.js';

const env = { RETRIAL_HOME: mkdtempSync(join(tmpdir(), 'retrial-report-')), RETRIAL_STORE: '' };
const cli = (...args) =>
  execa(process.execPath, ['dist/clients/cli/main.js', ...args], { env, reject: false });
const json = async (...args) => JSON.parse((await cli(...args, '--json')).stdout);
const lines = (text) => text.split('\n').map((line) => JSON.parse(line));
const near = (value, low, high) => ({
  value: expect.closeTo(value, 4),
  low: expect.closeTo(low, 4),
  high: expect.closeTo(high, 4),
});

beforeAll(async () => {
  const services = await openServices(env);
  // How many of five runs each model passed, on the 24 tasks of k8s-ai-bench's published leaderboard.
  const published = {
    'gemini-2.5-pro': `PPPFF PPPFF PPPFF ${times(21, 'PPPPP')}`,
    'gemini-3-pro-preview': `PPPPP PPPPP FFFFF ${times(21, 'PPPPP')}`,
  };
  await storeRun(services, madeUpRun(published, { run: { id: 'k8s' } }));
  const gated = {
    good: times(8, 'P'),
    same: times(8, 'P'),
    'bad:v2': times(8, 'F'),
    unsure: `F ${times(7, 'P')}`,
  };
  const labels = [...Array(8).keys()].map((index) => ({ size: index < 2 ? 'S' : 'L' }));
  await storeRun(services, madeUpRun(gated, { run: { id: 'gate' }, labels }));
  const traceOf = async (result) => {
    if (result.outcome === 'error') return [];
    const patch = await services.blobs.put(`diff of ${result.case} #${result.attempt}\n`);
    return [{ type: 'finished', answer: '', stop: { reason: 'answered' }, evidence: { patch } }];
  };
  const ids = ['=cmd()', 'b', 'c'];
  await storeRun(services, madeUpRun({ a: 'PF FP E.', b: 'PP PP PP' }, { run: { id: 'out' }, ids }), {
    traceOf,
  });
});

afterAll(() => rmSync(env.RETRIAL_HOME, { recursive: true }));

test("report --json has the contract's fields, with k8s-ai-bench's check values", async () => {
  const { runId, variants } = await json('report', 'k8s');
  expect(runId).toBe('k8s');
  expect(variants[0]).toMatchObject({
    id: 'gemini-2.5-pro',
    cases: 24,
    scored: 120,
    errors: 0,
    unscored: 0,
    passRate: near(0.95, 0.8588, 0.9834),
    passAtK: { 1: expect.closeTo(0.95), 5: 1 },
    passHatK: { 1: expect.closeTo(0.95), 5: 0.875 },
  });
});

describe('compare', () => {
  test("--json has the contract's fields, with k8s-ai-bench's check values", async () => {
    expect(await json('compare', 'k8s:gemini-2.5-pro', 'k8s:gemini-3-pro-preview', '--gate')).toMatchObject({
      difference: near(0.0083, -0.1157, 0.1311),
      onTheseCases: {
        low: expect.closeTo(-0.0328, 4),
        high: expect.closeTo(0.0492, 4),
        finding: 'undecided',
      },
      gate: { verdict: 'pass' },
      wins: 2,
      ties: 21,
      losses: 1,
      pValue: 1,
    });
  });

  test.each([
    ['same', ['--gate'], 4],
    ['same', ['--margin', '0.3', '--max-time-increase', '150%'], 0],
    ['same', ['--max-cost-increase', '20'], 2],
    ['same', ['--where', 'size=XL'], 2],
    ['bad:v2', ['--gate'], 3],
    ['unsure', ['--gate'], 4],
    ['unsure', ['--margin', '50%'], 0],
    ['bad:v2', [], 0],
    ['absent', ['--gate'], 2],
  ])('of %s with %j exits with %i', async (candidate, flags, code) => {
    expect((await cli('compare', 'gate:good', `gate:${candidate}`, ...flags)).exitCode).toBe(code);
  });

  test('--where keeps to the labelled cases', async () => {
    expect(await json('compare', 'gate:good', 'gate:unsure', '--where', 'size=S')).toMatchObject({
      cases: 2,
      losses: 1,
    });
  });
});

describe('export', () => {
  test('jsonl has a row for each attempt, and says what is missing', async () => {
    const { stdout, stderr } = await cli('export', 'out', '--format', 'jsonl');
    expect(lines(stdout)).toHaveLength(11);
    expect(lines(stdout)[1]).toMatchObject({ case: '=cmd()', variant: 'a', attempt: 2, outcome: 'fail' });
    expect(stderr).toContain('no row for 1 attempt');
  });

  test('--case keeps to one case, and misses nothing of the others', async () => {
    const { stdout, stderr } = await cli('export', 'out', '--case', 'b');
    expect([lines(stdout).map((row) => row.case), stderr]).toEqual([['b', 'b', 'b', 'b'], '']);
  });

  test('csv holds no formula', async () => {
    const [first] = parse((await cli('export', 'out', '--format', 'csv')).stdout, { columns: true });
    expect(first).toMatchObject({ case: "'=cmd()", outcome: 'pass' });
  });

  test('swebench has one patch for each case that has one', async () => {
    const { stdout, stderr } = await cli(
      'export',
      'out',
      '--format',
      'swebench',
      '--variant',
      'a',
      '--attempt',
      '2',
    );
    expect(lines(stdout)).toEqual([
      { instance_id: '=cmd()', model_name_or_path: 'a', model_patch: 'diff of =cmd() #2\n' },
      { instance_id: 'b', model_name_or_path: 'a', model_patch: 'diff of b #2\n' },
    ]);
    expect(stderr).toMatch(/No prediction for 1 case.*: c\./);
  });
});

test.each([
  [['report', 'nope'], /no run named "nope"/],
  [['report', 'gate', '--where', 'size=XL'], /Its values: L, S/],
  [['export', 'out', '--format', 'swebench'], /Name one with --variant: a, b/],
])('%j is bad input', async (args, message) => {
  expect(await cli(...args)).toMatchObject({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
