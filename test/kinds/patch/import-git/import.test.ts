import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { importGit } from '../../../../clients/sdk/index.js';
import { leaveLateBill } from '../../../support/late-bill.js';
import { lacksPrograms } from '../../../support/programs.js';
import { project } from '../../../support/project.js';
import { scriptedModel } from '../../../support/scripted-model.js';
import { using } from '../../../support/using.js';
import { gitHubServer } from '../github/github-server.js';
import { fixed, hiddenTests, shop } from '../shop.js';
import { mending, repository, tap } from './repository.js';

const caseOf = (dir, id) => parse(readFileSync(join(dir, 'out', id, 'case.yaml'), 'utf8'));
const importing = ['import', 'git', 'app', '--out', 'out', '--test', 'sh {files}'];
const broken = (...names) => ({
  ...Object.fromEntries(names.map((name) => [`${name}.sh`, 'echo wrong\n'])),
  'tests/first.sh': tap({ starts: 'true' }),
});

describe.skipIf(lacksPrograms('temporal'))('a history with every sort of commit', () => {
  let user: Awaited<ReturnType<typeof project>>;
  let app: ReturnType<typeof repository>;
  let first: Awaited<ReturnType<typeof importGit>>;
  const commits: Record<string, string> = {};
  const reasonOf = (name) => first.leftOut.find(({ commit }) => commit.startsWith(commits[name]))?.reason;

  beforeAll(async () => {
    user = await project();
    app = repository(join(user.dir, 'app'));
    app.commit('Start', broken('total', 'tax', 'coin', 'round', 'terse', 'exit'));
    commits.plain = app.commit(
      'Give the right total (#7)\n\nSigned-off-by: t <t@example.com>',
      mending('total', { guard: 'true', 'needs a printer': 'false' }),
    );
    commits.docs = app.commit('Explain the total to users', { 'README.md': 'Totals\n' });
    commits.untested = app.commit('Add a script with no test', { 'other.sh': 'true\n' });
    commits.tidy = app.commit('Tidy the script of totals', {
      'total.sh': 'echo "right"\n',
      'tests/tidy.sh': tap({ tidy: 'true' }),
    });
    commits.unfinished = app.commit('Begin to round the amounts', {
      ...mending('round', { guard: 'true' }),
      'round.sh': 'echo nearly\n',
    });
    commits.pull = app.merge('Merge pull request #9 from someone/tax\n\nTax is charged twice', () => {
      commits.member = app.commit('Charge the tax only once', { 'tax.sh': 'tax_once() { echo right; }\n' });
      app.commit('Test it', { 'tests/tax.sh': tap({ tax: '[ "$(. ./tax.sh; tax_once)" = right ]' }) });
    });
    commits.terse = app.commit('Fix #3', mending('terse'));
    commits.exit = app.commit('Exit with the right word', {
      ...mending('exit'),
      'tests/exit.sh': '[ "$(sh exit.sh)" = right ]\n',
    });
    // Thirty tosses of a coin, so that some are sure to differ from run to run.
    const tosses = Array.from({ length: 30 }, (_, at) => [
      `toss ${at}.`,
      '[ $(od -An -N1 -tu1 /dev/urandom) -lt 128 ]',
    ]);
    commits.flaky = app.commit('Show the right side of a coin', mending('coin', Object.fromEntries(tosses)));
    first = await user.json(...importing);
  }, 240_000);
  afterAll(() => user.close());

  test('gives a case for each proven change, newest first, and a reason for every other commit', () => {
    expect(first.cases.map(({ id }) => id)).toEqual(
      ['flaky', 'exit', 'pull', 'plain'].map((name) => `app-${commits[name]}`),
    );
    expect(['docs', 'untested', 'tidy', 'unfinished', 'member', 'terse'].map(reasonOf)).toEqual([
      'no_code',
      'no_tests',
      'passes_without_fix',
      'fails_with_fix',
      'in_pull_request',
      'unfair',
    ]);
    expect(readFileSync(join(user.dir, 'out/left-out.txt'), 'utf8')).toContain(
      `${commits.tidy} passes_without_fix: Its tests pass without the fix (Tidy the script of totals)`,
    );
  });

  test('derives the lists, and labels the case', () => {
    expect(caseOf(user.dir, `app-${commits.plain}`)).toMatchObject({
      issue: 'Give the right total\n',
      labels: { date: '2024-03-02', month: '2024-03', year: '2024', size: 'XS', issueFrom: 'commit' },
      test: { failToPass: ['total is right'], passToPass: ['guard'] },
    });
    expect(caseOf(user.dir, `app-${commits.exit}`).test).toEqual({ patch: './tests.diff' });
  });

  test('keeps a test whose result changed out of both lists', () => {
    const text = readFileSync(join(user.dir, `out/app-${commits.flaky}/case.yaml`), 'utf8');
    const flaky = [...text.matchAll(/^# Left out as flaky: (.*)$/gm)].map(([, id]) => id);
    const { failToPass, passToPass } = parse(text).test;
    expect(flaky.length).toBeGreaterThan(0);
    expect(failToPass).toContain('coin is right');
    expect([...failToPass, ...passToPass].filter((id) => flaky.includes(id))).toEqual([]);
  });

  test('takes a pull request whole, and states the name that its tests need', () => {
    const { issue, labels } = caseOf(user.dir, `app-${commits.pull}`);
    expect(issue).toMatch(/^Tax is charged twice\n.*must provide.*`tax_once/s);
    expect(labels.statesInterface).toBe('yes');
  });

  test('writes a suite that validates as it is', async () => {
    const select = [commits.plain, commits.pull, commits.exit].join('|');
    const { cases } = await user.json('validate', 'out/suite.yaml', '--select', select);
    expect(cases.map(({ problems, errors, unchecked }) => [...problems, ...errors, ...unchecked])).toEqual([
      [],
      [],
      [],
    ]);
  });

  test('run again, proves only the new commit, and keeps what was edited', async () => {
    const edited = join(user.dir, `out/app-${commits.plain}/case.yaml`);
    writeFileSync(edited, `${readFileSync(edited, 'utf8')}# Checked\n`);
    const added = app.commit('Round the amounts at last', mending('round'));
    const { stdout, stderr } = await user.cli(...importing);
    expect(stderr.split('\n')).toEqual(['Proving 1 commit', `app-${added}: case 5`]);
    expect(stdout).toContain('5 cases, 1 of them new');
    expect(readFileSync(edited, 'utf8')).toContain('# Checked');
  });
});

describe.skipIf(lacksPrograms('temporal'))('import git', () => {
  test('goes on after a kill, proving and paying for nothing twice', async () => {
    const asked: string[] = [];
    let hangs = true;
    const model = await using(
      scriptedModel(({ messages }) => {
        const name = /Mend the (\w+)/.exec(messages[0].text)?.[1] ?? '';
        asked.push(name);
        if (name === 'second' && hangs) return new Promise<never>(() => {});
        return { text: JSON.stringify({ issue: `The ${name} script says the wrong word` }) };
      }),
    );
    const user = await using(project({}, { OPENAI_BASE_URL: model.url }));
    const app = repository(join(user.dir, 'app'));
    app.commit('Start', broken('third', 'second', 'first'));
    const [, , newest] = ['third', 'second', 'newest'].map((name) =>
      app.commit(`Mend the ${name} script`, mending(name)),
    );
    const command = [...importing, '--model', 'openai-compatible/writer', '--concurrency', 1, '--runs', 2];

    const killed = user.cli(...command);
    await vi.waitFor(() => expect(asked).toContain('second'), 80_000);
    killed.kill('SIGKILL');
    await killed;
    const proofs = join(user.env.RETRIAL_HOME, 'store/imports/git/proofs');
    const readProofs = () => readdirSync(proofs).map((name) => readFileSync(join(proofs, name), 'utf8'));
    const before = readProofs();
    hangs = false;
    const { cases } = await user.json(...command);

    expect(cases).toHaveLength(3);
    expect(before).toHaveLength(2);
    expect(readProofs()).toEqual(expect.arrayContaining(before));
    expect(asked).toEqual(['newest', 'second', 'second', 'third']);
    expect(caseOf(user.dir, `app-${newest}`)).toMatchObject({
      issue: 'The newest script says the wrong word\n',
      labels: { issueFrom: 'model' },
    });
    // It sees the symptom, and never the fix.
    expect(model.requests[0].messages[0].text).toContain('not ok 1 - newest is right');
    expect(model.requests[0].messages[0].text).not.toContain('echo right');
  }, 180_000);

  test("costs all that its model billed: a late bill, a commit that failed and a kept case, but no other model's work", async () => {
    const issue = { text: JSON.stringify({ issue: 'The script says the wrong word' }) };
    const replies = [issue, { text: 'No JSON' }, { status: 401, error: 'The key was revoked' }];
    const model = await using(
      scriptedModel(async () => {
        // By the second call, the first commit has its outcome.
        if (replies.length === 2)
          await leaveLateBill(user, 'imports/git/journals', {
            runId: 'import',
            variant: 'reference',
            by: 'judge',
          });
        return { ...(replies.shift() ?? issue), tokens: { input: 100_000, output: 1000 } };
      }),
    );
    const user = await using(project({}, { OPENAI_BASE_URL: model.url, OPENAI_API_KEY: 'made-up' }));
    const app = repository(join(user.dir, 'app'));
    app.commit('Start', broken('older', 'newer'));
    for (const name of ['older', 'newer']) app.commit(`Mend the ${name} script`, mending(name));
    const options = { test: 'sh {files}', runs: 2, concurrency: 1, env: user.env };
    const importWith = (name) =>
      importGit(app.dir, { ...options, out: join(user.dir, name), model: `openai/${name}` });

    // A call costs $0.26 on the first model, and $0.0156 on the second.
    const first = await importWith('gpt-4o');
    expect(first).toMatchObject({ stopped: { reason: 'model' }, usd: expect.closeTo(3 * 0.26, 6) });
    expect((await importWith('gpt-4o-mini')).usd).toBeCloseTo(2 * 0.0156, 6);
    // One case is now kept, and the commit that failed takes one more call.
    expect((await importWith('gpt-4o')).usd).toBeCloseTo(4 * 0.26, 6);
  }, 180_000);

  test('suggests the command, stops at the limit, and uses a linked issue unless it gives the fix away', async () => {
    const user = await using(project());
    const app = repository(join(user.dir, 'app'));
    app.commit('Start', {
      ...shop,
      'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
    });
    app.commit('An older change, past the limit', mending('old'));
    const linked = app.commit('Multiply by the quantity (#2)', { ...fixed, ...hiddenTests });
    const remedy = 'export const currency = () => "EUR";';
    const telling = app.commit('Name the currency of prices\n\nFixes #3', {
      'src/currency.js': `${remedy}\n`,
      'test/currency.test.js': `import test from 'node:test';\ntest('currency', () => import('../src/currency.js'));\n`,
    });
    app.git('remote', 'add', 'origin', 'git@github.com:acme/shop.git');
    const issues = {
      1: { title: 'Three cost as much as one', body: 'See the total.' },
      3: { title: 'Add', body: remedy },
    };
    const github = await using(
      gitHubServer({ folder: app.dir, pulls: { 2: { body: 'Fixes #1', head: 'main' } }, issues }),
    );

    const { stderr } = await user.cli(...importing.slice(0, 5), '--limit', 2, '--runs', 2, {
      env: { GITHUB_API_URL: github.url },
    });

    expect(stderr).toContain('Using --test: node --test --test-reporter=tap {files}\nProving 2 commits');
    expect(caseOf(user.dir, `app-${linked}`)).toMatchObject({
      issue: expect.stringMatching(/^Three cost as much as one\n\nSee the total.\n.*- `quantity`\n$/s),
      labels: { issueFrom: 'issue' },
      test: { failToPass: ['counts the quantity'], passToPass: ['formats cents', 'adds up nothing'] },
    });
    expect(caseOf(user.dir, `app-${telling}`).labels.issueFrom).toBe('commit');
  });

  test('gives up early on a test command that never works, and says what it printed', async () => {
    const user = await using(project());
    const app = repository(join(user.dir, 'app'));
    for (let n = 0; n < 9; n++) app.commit(`Mend script number ${n}`, mending(`script${n}`));
    const { exitCode, stderr } = await user.cli(...importing.slice(0, 6), 'no-such-runner {files}');
    expect(exitCode).toBe(2);
    expect(stderr).toMatch(/The test command never worked, on 5 commits: no-such-runner.*\n.*127.*not found/);
    expect(existsSync(join(user.dir, 'out/suite.yaml'))).toBe(false);
  });
});

test('names the cause at once where a repository can give no case', async () => {
  const user = await using(project({ 'taken/suite.yaml': { cases: 'mine' } }));
  const attempt = (name, more = {}) =>
    importGit(join(user.dir, name), { out: join(user.dir, 'out'), test: 'true', env: user.env, ...more });
  const app = repository(join(user.dir, 'app'));
  await expect(attempt('app')).rejects.toThrow('has no commits');
  app.commit('Start', { 'main.sh': 'true\n' });
  await expect(attempt('app')).rejects.toThrow('has no tests');
  app.commit('Mend the total', mending('total'));
  app.git('clone', '-q', '--depth=1', `file://${app.dir}`, '../shallow');
  await expect(attempt('shallow')).rejects.toThrow(/is a shallow clone.*--unshallow/s);
  await expect(attempt('app/tests')).rejects.toThrow('is not a git repository');
  await expect(attempt('app', { range: 'v9..main' })).rejects.toThrow('git cannot read v9..main');
  await expect(attempt('app', { range: '--output=x' })).rejects.toThrow('git cannot read');
  await expect(attempt('app', { range: 'main..main~' })).rejects.toThrow('holds no commits');
  await expect(attempt('app', { test: undefined })).rejects.toThrow('--test: is needed');
  await expect(attempt('app', { model: 'openai/gpt-5' })).rejects.toThrow('OPENAI_API_KEY');
  await expect(attempt('app', { out: join(user.dir, 'taken') })).rejects.toThrow('is already there');
});
