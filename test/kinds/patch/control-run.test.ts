import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { diffOf } from './diffs.js';
import { runIn } from './replay.js';

test.skipIf(lacksPrograms('temporal'))(
  'work is repeated: the reference runs once for all attempts, and a broken one once more on resuming',
  async () => {
    const base = { 'state.txt': 'wrong\n' };
    const p = await project({
      'repo/state.txt': 'wrong\n',
      'fix.diff': diffOf(base, { 'state.txt': 'right\n' }),
    });
    onTestFinished(() => p.close());
    const [log, library] = ['runs.log', 'library'].map((name) => join(p.dir, name));
    const command = `grep -q right state.txt && echo ran >> ${log} && sleep 2 && test -e ${library}`;
    await p.write({
      'case.yaml': { id: 'one', repo: './repo', issue: 'Wrong.', reference: './fix.diff', test: { command } },
      'suite.yaml': {
        cases: './case.yaml',
        sandbox: 'none',
        attempts: 4,
        variants: [{ id: 'floor', agent: 'noop' }],
      },
    });
    const outcomes = async () => (await p.rows('r')).map(({ outcome }) => outcome);
    await runIn(p);
    expect([await outcomes(), readFileSync(log, 'utf8')]).toEqual([Array(4).fill('error'), 'ran\n']);
    appendFileSync(library, '');
    await p.cli('resume', 'r');
    expect([await outcomes(), readFileSync(log, 'utf8')]).toEqual([Array(4).fill('fail'), 'ran\nran\n']);
  },
);
