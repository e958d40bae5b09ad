import { readdir, readFile, rm, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { keys, sha256 } from '../../adapters/store/keys.js';
import { project } from '../support/project.js';
import { cannotRun, tinyCases } from './scene.js';

describe.skipIf(cannotRun)('a store with damaged records', () => {
  let p;
  const stored = (key) => join(p.env.RETRIAL_HOME, 'store', key);
  const halve = async (key) => truncate(stored(key), (await readFile(stored(key))).length >> 1);
  const ref = { runId: 'first', case: 'a', variant: 'right', attempt: 1 };
  const passes = ({ variants }) => variants.map(({ passes, errors }) => [passes, errors]);

  beforeAll(async () => {
    p = await project({
      ...tinyCases('a', 'b'),
      'suite.yaml': { cases: './cases', variants: [{ id: 'right', agent: 'reference' }] },
    });
    await p.json('run', 'suite.yaml', '--id', 'first');
  });
  afterAll(() => p.close());

  it('fault 43, damaged content is trusted: it is named where it is read, and a new run writes it again', async () => {
    const { patch } = (await p.trace('first', 'a')).find(({ type }) => type === 'finished').evidence;
    for (const hash of [patch, sha256(tinyCases()['fix.diff'])]) await writeFile(stored(keys.blob(hash)), '');
    const exported = await p.cli('export', 'first', '--format', 'swebench');
    expect(exported.stderr).toContain(`${keys.blob(patch)} is damaged (it does not match its hash)`);
    expect(passes(await p.json('run', 'suite.yaml', '--id', 'second'))).toEqual([[2, 0]]);
  });

  it('fault 43: a damaged snapshot is an error that names it, and is then stored again', async () => {
    const [pack] = (await readdir(stored('snapshots'))).filter((name) => name.endsWith('.pack'));
    await halve(`snapshots/${pack}`);
    await rm(join(p.env.RETRIAL_HOME, 'cache'), { recursive: true });
    const { variants } = await p.json('run', 'suite.yaml', '--id', 'third');
    expect(variants[0]).toMatchObject({ scored: 0, errors: 2 });
    expect((await p.rows('third'))[0].reason).toContain(`snapshots/${pack} is damaged`);
    expect(passes(await p.json('rerun', 'third', '--id', 'fourth'))).toEqual([[2, 0]]);
  });

  it('fault 44, one damaged record blocks the rest: what has an original is rebuilt from it', async () => {
    const trace = await p.trace('first', 'a');
    await Promise.all([keys.rollup('first'), keys.trace(ref)].map(halve));
    expect(await p.trace('first', 'a')).toEqual(trace);
    expect(passes(await p.json('report', 'first'))).toEqual([[2, 0]]);

    const timings = keys.timings((await p.json('status', 'first')).suite);
    await writeFile(stored(keys.rollup('first')), '');
    await Promise.all([keys.result(ref), keys.ending('first'), timings].map(halve));
    expect((await p.json('report', 'first')).progress.missing).toBe(1);
    expect(passes(await p.json('resume', 'first'))).toEqual([[2, 0]]);
    expect((await p.trace('first', 'a')).filter(({ type }) => type === 'try_started')).toHaveLength(1);
  });

  it('fault 44: a run whose own record is damaged hides no other, and the message gives the remedy', async () => {
    await halve(keys.run('first'));
    const advice =
      /runs\/first\/run.json is damaged \(it is cut short.*restore it from a backup, or delete runs\/first\//;
    const listed = await p.cli('list', '--json');
    expect(JSON.parse(listed.stdout).map(({ runId }) => runId)).toEqual(['fourth', 'third', 'second']);
    expect(listed.stderr).toMatch(advice);
    expect((await p.cli('resume', 'first')).stderr).toMatch(advice);

    await halve(keys.timings((await p.json('status', 'second')).suite));
    expect(await p.json('run', 'suite.yaml', '--dry-run')).toMatchObject({ cases: 2, measured: 0 });
  });
});
