import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';

const folder = await project();
afterAll(() => folder.close());

describe.skipIf(lacksPrograms('temporal'))('the demo', () => {
  let report;
  let rows = [];
  const passedBy = (variant) =>
    rows.filter((row) => row.variant === variant && row.outcome === 'pass').map((row) => row.case);

  beforeAll(async () => {
    report = await folder.json('demo');
    rows = await folder.rows(report.runId);
  });

  test('the triage baseline gets some cards right and not all', () => {
    const [{ scored, passRate }] = report.triage.variants;
    expect(scored).toBe(32);
    expect(passRate.value).toBeGreaterThan(0);
    expect(passRate.value).toBeLessThan(1);
  });

  test('it measures that past threads rescue some of those failures', () => {
    const [{ control, remedies }] = report.explanation.variants;
    expect(control.passRate).toBe(0);
    expect(remedies).toMatchObject([{ id: 'threads', ceiling: false, beyondLuck: true }]);
    expect(remedies[0].rescued.low).toBeGreaterThan(0);
  });

  test('every reference passes, and doing nothing fails', () => {
    expect(passedBy('ceiling')).toHaveLength(10);
    expect(rows.filter(({ variant }) => variant === 'floor').map(({ outcome }) => outcome)).toEqual(
      Array(10).fill('fail'),
    );
  });

  test.each([
    ['rag', ['search_code', 'edit_file']],
    ['hybrid', ['search_code', 'read_file', 'edit_file']],
    ['local', ['grep', 'read_file', 'edit_file']],
  ])('the %s baseline fixes some and not all, with the tools of its mode', async (mode, tools) => {
    const passed = passedBy(`baseline-${mode}`);
    expect(passed.length).toBeGreaterThan(0);
    expect(passed.length).toBeLessThan(10);
    const events = await folder.trace(report.runId, passed[0], `baseline-${mode}`);
    expect([...new Set(events.flatMap((event) => (event.type === 'tool_result' ? event.name : [])))]).toEqual(
      tools,
    );
  });
});

describe.skipIf(lacksPrograms('temporal'))('init', () => {
  beforeAll(() => folder.cli('init', 'mine'));

  test('writes a suite that runs with no key, whatever its case is called', async () => {
    const file = 'mine/cases/free-shipping/case.yaml';
    const text = readFileSync(join(folder.dir, file), 'utf8');
    await folder.write({ [file]: text.replace('id: free-shipping', 'id: ../../../../up') });
    const { variants } = await folder.json('run', 'mine/suite.yaml');
    expect(Object.fromEntries(variants.map(({ id, passRate }) => [id, passRate.value]))).toEqual({
      ceiling: 1,
      baseline: 1,
      floor: 0,
    });
    expect(await glob('**/up', { cwd: folder.dir, dot: true, onlyFiles: false })).toEqual([]);
  });

  test('writes a sheet of questions, which validates', async () => {
    await folder.cli('init', 'sheet', '--suite', 'questions');
    const { cases } = await folder.json('validate', 'sheet/suite.yaml', '--select', '^u');
    expect(cases).toEqual([{ case: 'uptime', problems: [], errors: [], unchecked: [] }]);
  });

  test('points editors at the schema', () => {
    const file = join(folder.dir, 'mine/suite.yaml');
    const [, schema] = /\$schema=(.*)/.exec(readFileSync(file, 'utf8'));
    expect(JSON.parse(readFileSync(resolve(dirname(file), schema), 'utf8')).title).toBe('Retrial suite');
  });

  test('overwrites nothing', async () => {
    await folder.write({ 'taken/suite.yaml': 'mine' });
    expect(await folder.cli('init', 'taken')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('taken/suite.yaml'),
    });
    expect(await glob('**', { cwd: join(folder.dir, 'taken') })).toEqual(['suite.yaml']);
  });
});
