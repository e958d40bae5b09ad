import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { importK8sResults } from '../../../kinds/ops/commands/import-results.js';
import { project } from '../../support/project.js';

const row = (name, result, llm = {}, more = {}) => ({
  name,
  llmConfig: {
    id: 'shim_disabled-p-org/m',
    provider: 'p',
    model: 'org/m',
    enableToolUseShim: false,
    quiet: true,
    mcpClient: false,
    ...llm,
  },
  result,
  ...more,
  error: result === 'success' || result === 'fail' ? '' : 'exit status 1',
});
const jsonl = (rows) => rows.map((each) => JSON.stringify(each)).join('\n');

/** Three runs of nine tasks. Some of the failures are an agent's crashes. */
const rows = [0, 1, 2].flatMap((run) =>
  [3, 3, 3, 3, 2, 2, 1, 0, 0].map((passes, at) =>
    row(`t${at}`, run < passes ? 'success' : at % 2 ? 'fail' : 'error'),
  ),
);
const shimmed = row(
  'a',
  'fail',
  { id: 'shim_enabled-p-org/m', enableToolUseShim: true },
  { failures: [{ message: '```\n# no' }] },
);

let p: Awaited<ReturnType<typeof project>>;
beforeAll(async () => {
  p = await project({
    'rows.jsonl': `\uFEFF${jsonl([...rows, row('t0', '', { model: 'other' })]).replaceAll('\n', '\r\n')}`,
    'bad.jsonl': jsonl([row('a', 'success'), row('b', 'passed')]),
    'out/1/a/results.yaml': row('a', 'success'),
    'out/2/a/results.yaml': shimmed,
    'matrix.yaml': {
      outputDir: 'out',
      agents: [{ id: 'a', bin: 'a', adapter: 'direct-cli' }],
      models: [{ id: 'm', provider: 'p', model: 'm' }],
    },
  });
});
afterAll(() => p.close());

describe('import k8s-results', () => {
  it("makes a variant of each model, where an agent's crash fails and a failed setup is an error", async () => {
    const { variants } = await p.json('import', 'k8s-results', 'rows.jsonl', '--id', 'r');
    const mine = variants.find(({ id }) => id === 'org/m');
    expect(mine).toMatchObject({ cases: 9, scored: 27, errors: 0 });
    expect(Object.values(mine.passRate).map((rate: number) => rate.toFixed(4))).toEqual([
      '0.6296',
      '0.3239',
      '0.8578',
    ]);
    expect(variants.find(({ id }) => id === 'other')).toMatchObject({ scored: 0, errors: 1 });
  });

  it('keeps two configurations of one model apart', async () => {
    const { variants } = await importK8sResults(join(p.dir, 'out'), { env: p.env });
    expect(variants.map(({ id }) => id).sort()).toEqual(['org/m (shim_disabled)', 'org/m (shim_enabled)']);
  });

  it('refuses a wrong row by its line, and leaves the id free', async () => {
    const options = { id: 'again', env: p.env };
    await expect(importK8sResults(join(p.dir, 'bad.jsonl'), options)).rejects.toThrow(
      /bad.jsonl:2: result: "passed"/,
    );
    expect((await importK8sResults(join(p.dir, 'out'), options)).runId).toBe('again');
  });
});

describe('k8s analyze', () => {
  it("gathers rows as they are, with Go's flags and a matrix file's folder", async () => {
    await p.cli(
      'k8s',
      'analyze',
      '-matrix-file',
      'matrix.yaml',
      '-results-filepath',
      'site/all.jsonl',
      '-output-format=jsonl',
    );
    expect(await readFile(join(p.dir, 'site/all.jsonl'), 'utf8')).toBe(
      `${jsonl([row('a', 'success'), shimmed])}\n`,
    );
  });

  it('counts in Markdown, with an interval, and quotes failures as text', async () => {
    const { stdout } = await p.cli('k8s', 'analyze', '--input-dir', 'out', '--show-failures');
    expect(stdout).toMatch(/\| org\/m \| 1 \| 1 \| 0 \| 50.0% \[/);
    expect(stdout).toContain('\n    ```\n    # no');
  });

  it('can tell the shim apart', async () => {
    const { stdout } = await p.cli('k8s', 'analyze', '--input-dir', 'out', '--ignore-tool-use-shim=false');
    expect(stdout).toContain('| org/m (shim_enabled) | 0 | 1 | 0 |');
  });
});
