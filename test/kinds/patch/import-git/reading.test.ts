import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { History } from '../../../../adapters/git/history.js';
import { changesIn } from '../../../../kinds/patch/commands/import-git/changes.js';
import { messageOf } from '../../../../kinds/patch/commands/import-git/messages.js';
import { suggestCommands, withNamedResults } from '../../../../kinds/patch/commands/import-git/runners.js';
import { readResults } from '../../../../kinds/patch/run/grade/results/read-results.js';
import { sharedWithFix } from '../../../../kinds/patch/run/import/hidden-needs.js';
import { withoutRemedy } from '../../../../kinds/patch/run/import/write-issue.js';
import { linesOf, parseDiff } from '../../../../kinds/patch/schema/diff.js';
import { fillCommand } from '../../../../kinds/patch/schema/test-command.js';
import { project } from '../../../support/project.js';
import { using } from '../../../support/using.js';
import { diffOf } from '../diffs.js';
import { mending, repository } from './repository.js';

async function changesOf(build) {
  const app = repository(join((await using(project())).dir, 'app'));
  build(app);
  const history = new History(app.dir, { env: {} });
  const found = [];
  for await (const each of changesIn(history, await history.commits('HEAD'))) found.push(each);
  return found;
}

describe('finding changes', () => {
  test("splits a Rust file's own tests from its code", async () => {
    const file = (body, more = '') =>
      `pub fn double(n: i32) -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() {}\n${more}}\n`;
    const [change] = await changesOf(({ commit }) => {
      commit('Start', { 'src/lib.rs': file('n + 2') });
      commit('Double', { 'src/lib.rs': file('n * 2', '    #[test]\n    fn three() {}\n') });
    });
    const [hidden] = parseDiff(change.hidden.toString());
    expect([hidden.path, linesOf(hidden, '+'), linesOf(hidden, '-')]).toEqual([
      'src/lib.rs',
      ['    #[test]', '    fn three() {}'],
      [],
    ]);
    expect(change.reference.toString()).toContain('+    n * 2');
  });

  test('a commit that only deletes a test is not proven by running all the others', async () => {
    const [change] = await changesOf(({ commit, git }) => {
      commit('Start', mending('old'));
      git('rm', '-q', 'tests/old.sh');
      commit('Drop it', { 'old.sh': '' });
    });
    expect(change.reason).toBe('no_tests');
  });

  test('looks inside a release branch, and inside a pull request that is too large', async () => {
    const found = await changesOf(({ commit, merge }) => {
      commit('Start', { 'a.sh': '' });
      merge('Merge pull request #3 from acme/release', () => {
        commit('One (#1)', mending('one'));
        commit('Two (#2)', mending('two [*]'));
      });
      merge('Merge pull request #4 from acme/large', () => {
        commit('Small', mending('small'));
        commit('Large', { 'large.sh': 'true\n'.repeat(1001) });
      });
    });
    expect(found.map((each) => each.reason ?? each.message)).toEqual([
      'too_large',
      'too_large',
      'Small',
      'Two',
      'One',
    ]);
    expect(parseDiff(found[3].hidden.toString()).map(({ path }) => path)).toEqual(['tests/two [*].sh']);
  });
});

describe('a fair issue', () => {
  test.each([
    ['Trim names (fixes #12).\r\n\r\nCo-authored-by: t <t@example.com>', 1, 'Trim names.'],
    ['Keep the colour #fff in round(2)', 1, 'Keep the colour #fff in round(2)'],
    [
      "Merge branch 'trim' into 'main'\n\nTrim names\n\nCloses #4\n\nSee merge request a/b!5",
      2,
      'Trim names',
    ],
    ['Merged PR 12: Trim names', 2, 'Trim names'],
  ])('has the message %j without its pointers', (message, parents, expected) => {
    expect(messageOf([{ hash: '', date: '', message, parents: Array(parents).fill('') }])).toBe(expected);
  });

  test('drops the paragraph that tells the remedy', () => {
    const fix = diffOf({ 'lex.py': 'NAME = r"\\w+\\."\n' }, { 'lex.py': 'NAME = r"\\w+\\.(?!\\d)"\n' });
    const symptom = 'Keep a keyword before .5\n\nThe rule `NAME` takes `BETWEEN .5` for a name.';
    expect(withoutRemedy(`${symptom}\n\nAdd a \`(?!\\d)\` lookahead.`, fix, '')).toBe(symptom);
  });

  test("finds the names and messages that tests share with the fix, and not the tests' own", () => {
    const added = (path, text) => parseDiff(diffOf({ [path]: '' }, { [path]: text }));
    const fix = added(
      'flag.go',
      '// Sorted comes later\nfunc (f *Set) Lookup(name string) *Flag {\n\tfound := helper(name)\n\tfail("no such flag exists: %s", name)\n',
    );
    const tests = added(
      'flag_test.go',
      'found := set.Lookup("a")\nSorted()\nwant("no such flag exists: a")\n',
    );
    expect(sharedWithFix(fix, tests).map(({ statement }) => statement)).toEqual([
      '`func (f *Set) Lookup(name string) *Flag`',
      'The text "no such flag exists: %s"',
    ]);
  });
});

describe('commands', () => {
  const manifest = (test, devDependencies = {}) => JSON.stringify({ scripts: { test }, devDependencies });
  test.each([
    [{ 'go.mod': '', 'a_test.go': '', 'tool.py': '' }, /^go test -json/, /^go mod download/],
    [{ 'Cargo.toml': '', 'src/lib.rs': '' }, /^cargo test --offline/, /^cargo fetch/],
    [
      { 'package.json': manifest('jest', { jest: '29' }), 'package-lock.json': '', 'a.js': '' },
      /^npx jest/,
      /^npm ci/,
    ],
    [
      { 'package.json': manifest('vitest', { jest: '29' }), 'pnpm-lock.yaml': '', 'a.ts': '' },
      /^npx vitest run/,
      /pnpm install/,
    ],
    [{ 'package.json': `\ufeff${manifest('node --test')}`, 'a.js': '' }, /^node --test/, /^$/],
    [
      { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ntest = []', 'a.py': '' },
      /-m pytest/,
      /-e '\.\[test]' pytest$/,
    ],
    [
      {
        'pyproject.toml':
          '[dependency-groups]\ndocs = ["sphinx"]\nbase = ["hypothesis>=6"]\ntests = ["trio", {include-group = "base"}]',
        'a.py': '',
      },
      /-m pytest/,
      /--user '?trio'? 'hypothesis>=6' pytest$/,
    ],
    [{ 'requirements-dev.txt': '', 'a.py': '' }, /-m pytest/, /--user -r requirements-dev.txt pytest$/],
  ])('are suggested by %j', async (files, test, setup) => {
    const found = await suggestCommands({ paths: Object.keys(files), read: async (path) => files[path] }, []);
    expect(found.test).toMatch(test);
    expect(found.setup ?? '').toMatch(setup);
  });

  test.each([
    ['go test ./...', 'go test -json ./...'],
    ['go test -v ./...', 'go test -v ./...'],
    ['pytest -q', 'python3 -m pytest --junitxml={report} -q'],
    ['npx jest {files}', 'npx jest --json --outputFile={report} {files}'],
    ['pytest | tee log', 'pytest | tee log'],
  ])('report by name: %s', (typed, run) => expect(withNamedResults(typed)).toBe(run));

  test('name the Go packages of the hidden tests', () => {
    const files = parseDiff(
      diffOf({}, { 'a_test.go': 'x\n', 'b/c_test.go': 'x\n', 'b/testdata/d/e.go': 'x\n' }),
    );
    expect(fillCommand('go test {packages}', files, '')).toBe('go test . ./b');
  });

  test("may write Jest's JSON report", () => {
    const assertionResults = [
      { ancestorTitles: ['cart'], title: 'adds', status: 'passed', failureMessages: [] },
      { ancestorTitles: [], title: 'rounds', status: 'failed', failureMessages: ['\u001b[31mExpected 2'] },
      { ancestorTitles: [], title: 'later', status: 'todo', failureMessages: null },
    ];
    const report = JSON.stringify({
      numFailedTestSuites: 1,
      testResults: [{ name: 'a.test.js', assertionResults }],
    });
    expect(readResults(report).map(({ names, status, message }) => [names[0], status, message])).toEqual([
      ['a.test.js > cart > adds', 'passed', undefined],
      ['a.test.js > rounds', 'failed', 'Expected 2'],
      ['a.test.js > later', 'skipped', undefined],
    ]);
  });
});
