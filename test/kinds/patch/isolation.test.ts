import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { commit, diffOf, jsonLines, under } from './diffs.js';
import { runIn } from './replay.js';
import { fixed, hiddenTests, shop, shopTest } from './shop.js';

const future = 'FROM-THE-FUTURE';
const answer = { ...fixed, 'src/price.js': `// ${future}\n${fixed['src/price.js']}` };
const fix = "sed -i 's/item.cents/item.cents * item.quantity/' src/price.js src/refund.js";
const nap = `600.${process.pid}`;

const agents = (dir) => ({
  spy: `cat; git log --all --reflog -p; git tag; git branch -a; git stash list; git remote -v
git cat-file --batch-all-objects --batch | grep -a FUTURE
grep -r FUTURE . "$HOME" /tmp ${dir} 2>&1; echo "commits: $(git rev-list --all --count)"`,
  sleeper: `${fix}; sleep ${nap} & wait`,
  leaver: `sleep ${nap} & echo ok`,
  committer: `${fix}; git mv NOTES.txt README; printf '\\0\\1' > logo.bin; chmod +x src/price.js
git -c user.name=a -c user.email=a@example.com commit -qam fix; rm -rf .git`,
  diskless: 'echo "files: $(ls -A | wc -l)"',
});

function survivors() {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(nap);
    } catch {
      return false;
    }
  });
}

describe.skipIf(lacksPrograms('temporal', 'bwrap'))('an agent at work on a SWE-bench row', () => {
  let p: Awaited<ReturnType<typeof project>>;
  let run: Awaited<ReturnType<typeof runIn>>;
  beforeAll(async () => {
    p = await project(under('mirror', shop));
    const mirror = join(p.dir, 'mirror');
    const base = commit(mirror);
    await p.write(under('mirror', answer));
    commit(mirror);
    for (const kind of ['tag', 'branch']) await execa('git', [kind, `${kind}-${future}`], { cwd: mirror });

    const scripts = Object.entries(agents(p.dir));
    const settings = { sleeper: { budget: { time: '5s' } }, diskless: { access: 'rag' } };
    await p.write({
      ...Object.fromEntries(scripts.map(([id, script]) => [`${id}.sh`, `#!/bin/sh\n${script}\n`])),
      'rows.jsonl': jsonLines([
        {
          instance_id: 'acme__shop-1',
          repo: 'acme/shop',
          base_commit: base,
          problem_statement: 'The total ignores the quantity.',
          hints_text: future,
          patch: diffOf(shop, answer),
          test_patch: diffOf(shop, {
            'test/price.test.js': `// ${future}\n${hiddenTests['test/price.test.js']}`,
          }),
          FAIL_TO_PASS: JSON.stringify(shopTest.failToPass),
          PASS_TO_PASS: JSON.stringify(shopTest.passToPass),
        },
      ]),
      'suite.yaml': {
        cases: './rows.jsonl',
        concurrency: 2,
        search: { mode: 'keyword' },
        repos: { 'acme/shop': { source: './mirror', test: { command: shopTest.command } } },
        variants: [
          ...scripts.map(([id]) => ({ id, agent: { command: [`./${id}.sh`] }, ...settings[id] })),
          { id: 'searcher', agent: 'baseline', access: 'hybrid' },
        ],
      },
    });
    run = await runIn(p);
  });
  afterAll(() => p?.close());
  const row = (variant) => run.row('acme__shop-1', variant);
  const trace = (variant) => p.trace('r', 'acme__shop-1', variant);
  const answerOf = async (variant) => (await trace(variant)).find(({ type }) => type === 'finished').answer;

  test('the future leaks: no git command, file or prompt shows the fix, the hints or the hidden tests', async () => {
    const seen = await answerOf('spy');
    expect(seen).toContain('The total ignores the quantity.');
    expect(seen).toContain('commits: 1');
    expect(seen).not.toContain(future);
  });

  test('the future leaks: a search shows the base, wherever the source has gone since', async () => {
    const searches = JSON.stringify((await trace('searcher')).filter(({ name }) => name === 'search_code'));
    expect(searches).toContain('sum + item.cents, 0');
    expect(searches).not.toContain(future);
  });

  test('agent timeouts dropped: what it left before its time ran out is graded and counted', () => {
    expect(row('sleeper')).toMatchObject({ outcome: 'pass', stop: { reason: 'budget', budget: 'time' } });
    expect(run.report.variants.find(({ id }) => id === 'sleeper')).toMatchObject({ scored: 1, errors: 0 });
  });

  test('orphans and hangs: a background process neither holds the attempt up nor survives it', async () => {
    expect(row('leaver')).toMatchObject({ outcome: 'fail', stop: { reason: 'answered' } });
    expect(await answerOf('leaver')).toBe('ok');
    expect(survivors()).toEqual([]);
  });

  test('a patch lost on a technicality: a fix counts though it was committed and .git then deleted', () => {
    expect(row('committer').outcome).toBe('pass');
    expect(row('committer').findings.changed).toEqual(expect.arrayContaining(['README', 'logo.bin']));
  });

  test('in rag mode a program has no repository on its disk', async () => {
    expect(await answerOf('diskless')).toBe('files: 0');
  });
});
