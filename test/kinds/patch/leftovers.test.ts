import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { applyPatch } from '../../../adapters/git/apply.js';
import { snapshotOf } from '../../../adapters/git/snapshot-of.js';
import { noSandbox } from '../../../adapters/sandbox/none.js';
import { openServices } from '../../../adapters/services.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { diffOf } from './diffs.js';
import { runIn } from './replay.js';

const leftovers = {
  huge: 'truncate -s 2G .gitignore; mkdir sub; truncate -s 3G sub/.gitignore .gitattributes',
  names:
    "ln -s a .gitmodules; mkdir -p .GIT x/.git 'git~1'; echo a | tee .GIT/a x/.git/a 'git~1/a' '.git ' 'a\\b' \"$(printf 'a\\nb')\"",
  many: 'seq 6000 | xargs touch; echo helper > helper',
  latin: "printf 'caf\\351\\r\\ntwo\\r\\n' > old.txt",
};

describe.skipIf(lacksPrograms('temporal', 'bwrap'))('what an agent leaves beside a right fix', () => {
  let p: Awaited<ReturnType<typeof project>>;
  let run: Awaited<ReturnType<typeof runIn>>;
  beforeAll(async () => {
    const variants = Object.entries(leftovers).map(([id, script]) => ({
      id,
      agent: { command: ['sh', '-c', `echo right > state.txt; ${script}`] },
    }));
    p = await project({
      'repo/state.txt': 'wrong\n',
      'repo/.gitignore': '*.log\n',
      'repo/old.txt': Buffer.from('caf\xe9\r\none\r\n', 'latin1'),
      'case.yaml': {
        id: 'one',
        repo: './repo',
        issue: 'Wrong.',
        test: { command: 'grep -q right state.txt' },
      },
      'suite.yaml': { cases: './case.yaml', concurrency: 2, variants },
    });
    run = await runIn(p);
  });
  afterAll(() => p?.close());

  test.each(Object.keys(leftovers))(
    'an agent turns its attempt into an error: %s is graded, once',
    async (id) => {
      expect(run.row('one', id)).toMatchObject({ outcome: 'pass' });
      expect((await p.trace('r', 'one', id)).filter(({ type }) => type === 'try_started')).toHaveLength(1);
    },
  );

  test('an agent turns its attempt into an error: a huge .gitignore gets the caveat for large files', () => {
    expect(run.report.caveats).toEqual([expect.stringMatching(/too large for a patch.*huge/)]);
  });

  test('size costs more than it should: thousands of empty files are left out, and a new file among them is not', () => {
    expect(run.row('one', 'many').findings.changed).toEqual(['helper', 'state.txt']);
  });

  test('size costs more than it should: writing a large patch stops when the worker must go', async () => {
    const snapshot = await snapshotOf(join(p.dir, 'repo'), undefined, await openServices(p.env));
    const sandbox = await noSandbox(process.env).start({ base: snapshot.dir });
    const patch = diffOf({}, Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`f${at}`, 'x\n'])));
    const signal = AbortSignal.abort(new Error('must go'));
    const applying = applyPatch(sandbox, snapshot, Buffer.from(patch), { signal });
    await expect(applying.finally(() => sandbox.stop())).rejects.toThrow('must go');
  });

  test('bytes change on the way: an exported patch with a Latin-1 byte applies', async () => {
    const { stdout } = await p.cli('export', 'r', '--format', 'swebench', '--variant', 'latin');
    const input = JSON.parse(stdout).model_patch;
    execFileSync('git', ['apply'], { cwd: join(p.dir, 'repo'), input });
    expect(readFileSync(join(p.dir, 'repo/old.txt'), 'latin1')).toBe('caf\xe9\r\ntwo\r\n');
    expect(input).toContain('+right');
  });
});
