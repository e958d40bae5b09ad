import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openSnapshot } from '../../../adapters/git/snapshot.js';
import { sourceFiles } from '../../../adapters/search/source-files.js';
import { openServices } from '../../../adapters/services.js';
import { linesOf, parseDiff } from '../../../kinds/patch/schema/diff.js';
import { frozenPredictions } from '../../../kinds/patch/schema/predictions.js';
import { caseText, fix, folderWith, load, refusal } from '../../adapters/suite-files/load.js';
import { commit, diffOf, jsonLines } from './diffs.js';

describe('a broken case found late is refused at load', () => {
  test.each([
    [
      'hidden tests that do not exist',
      'patch: ./no.diff, command: "true"',
      /one.yaml:5: test.patch: .*no.diff does not exist/,
    ],
    ['a script that does not exist', 'command: sh verify.sh', /one.yaml:5: test.command: runs verify.sh/],
    ['a command copied from a web page', 'command: npm\u00a0test', /test.command: has no-break spaces/],
    ['no command', 'failToPass: [a]', /test.command: is missing/],
    [
      'a mount that does not exist',
      'command: "true", mounts: [./venv]',
      /test.mounts\[0\]: .\/venv does not exist/,
    ],
    ['a misspelt list', 'command: "true", failtoPass: [a]', /Did you mean "failToPass"/],
    [
      'hidden tests for another base',
      'patch: ./other.diff, command: "true"',
      /does not apply to the base of one: it has no file b.txt/,
    ],
    ['hidden tests outside the repository', 'patch: ./out.diff, command: "true"', /outside the repository/],
  ])('%s', async (_, settings, message) => {
    const folder = await folderWith({
      'cases/one.yaml': `${caseText()}test: { ${settings} }\n`,
      'cases/other.diff': fix.replaceAll('a.txt', 'b.txt'),
      'cases/out.diff': diffOf({}, { '../out.txt': 'x\n' }),
    });
    expect(await refusal(folder)).toMatch(message);
  });
});

describe('the future leaks', () => {
  const files = {
    'repo/evals/one.yaml': caseText().replace('../repo', '..'),
    'repo/evals/fix.diff': fix,
    'suite.yaml': { cases: './repo/evals/one.yaml', variants: [{ id: 'floor', agent: 'noop' }] },
  };
  async function snapshotFiles(folder) {
    const { tasks } = await load(folder);
    const snapshot = await openSnapshot(tasks[0].snapshot, await openServices(folder.env));
    return (await sourceFiles(snapshot)).map(({ path }) => path);
  }

  test('cases that are committed in the repository under test are not in its snapshot', async () => {
    const folder = await folderWith(files);
    commit(join(folder.dir, 'repo'));
    expect(await snapshotFiles(folder)).toEqual(['a.txt']);
  });

  test("nor in a plain folder's, and nor are its keys", async () => {
    const keys = {
      'repo/.env': 'KEY=made-up',
      'repo/api/.env.local': 'KEY=made-up',
      'repo/.env.example': 'KEY=',
    };
    expect(await snapshotFiles(await folderWith({ ...files, ...keys }))).toEqual(['.env.example', 'a.txt']);
  });
});

describe('a diff', () => {
  const clean = diffOf({ 'src/a.txt': 'wrong\n\n' }, { 'src/a.txt': 'right\n\n' });

  test.each([
    ['trimmed by an editor', clean.trimEnd()],
    ['that ends in a line of spaces', `${clean}   \n`],
    ['saved with CRLF', clean.replaceAll('\n', '\r\n')],
    ['made with other prefixes', clean.replaceAll('a/src', 'i/src').replaceAll('b/src', 'w/src')],
    ['sent as mail', `Subject: [PATCH] Fix\n\n- it\n---\n${clean}-- \n2.39.2\n`],
  ])('%s reads as a clean one', (_, text) => {
    const read = (diff) =>
      parseDiff(diff).map((file) => [file.oldPath, file.path, linesOf(file, '-'), linesOf(file, '+')]);
    expect(read(text)).toEqual([['src/a.txt', 'src/a.txt', ['wrong'], ['right']]]);
  });

  test('whose lines end in CR alone is refused, since it would change nothing', async () => {
    const folder = await folderWith({
      'cases/fix.diff': `diff --git a/a.txt b/a.txt\n${fix}`.replaceAll('\n', '\r'),
    });
    expect(await refusal(folder)).toMatch(/reference: has lines that end in CR alone/);
  });

  test('with no prefixes is refused, since git would drop its first folder', async () => {
    const folder = await folderWith({ 'cases/fix.diff': clean.replace(/[ab]\/src/g, 'src') });
    expect(await refusal(folder)).toMatch(/reference: has no a\/ and b\//);
  });
});

describe('a predictions file', () => {
  const row = { instance_id: 'one', model_name_or_path: 'x', model_patch: fix };
  const withPredictions = (name, content) =>
    folderWith({
      [name]: content,
      'suite.yaml': { cases: './cases', variants: [{ id: 'v', agent: { predictions: name } }] },
    });

  test.each([
    ['lines', 'p.jsonl', jsonLines([row, { instance_id: 'other', model_patch: null }]), fix],
    ['an array', 'p.json', [row], fix],
    ['an object keyed by instance', 'p.json', { one: { model_patch: fix } }, fix],
    ['lines named .json', 'p.json', jsonLines([row, row]), fix],
    ['lines under a comment', 'p.jsonl', `// exported\n${jsonLines([row, row])}`, fix],
    ['a typed object', 'p.json', `{ "notes": [\n{}], ${JSON.stringify(row).slice(1)}`, fix],
    ['a null patch', 'p.jsonl', jsonLines([{ ...row, model_patch: null }]), ''],
  ])('is read as %s', async (_, name, content, patch) => {
    const folder = await withPredictions(name, content);
    const { suite } = await load(folder);
    const { blobs } = await openServices(folder.env);
    const frozen = await blobs.json(suite.variants[0].files[name], frozenPredictions);
    expect(await Promise.all(frozen.map(async ([id, blob]) => [id, await blobs.text(blob)]))).toEqual([
      ['one', patch],
    ]);
  });

  test('that lacks a case says so', async () => {
    const { caveats } = await load(await withPredictions('p.json', [{ ...row, instance_id: 'other' }]));
    expect(caveats).toContain('v has no prediction for 1 case of 1. Each counts as an empty patch.');
  });

  test.each([
    [
      'two patches for one instance',
      [row, { ...row, model_patch: '' }],
      /p.jsonl:2: instance_id: one already has a different prediction/,
    ],
    ['the patch under another key', [{ instance_id: 'one', patch: fix }], /p.jsonl:1: model_patch/],
  ])('with %s is refused', async (_, rows, message) => {
    expect(await refusal(await withPredictions('p.jsonl', jsonLines(rows)))).toMatch(message);
  });
});

describe('a SWE-bench row', () => {
  async function taskOf(columns = {}, settings = {}) {
    const folder = await folderWith();
    const row = {
      instance_id: 'django__django-1',
      repo: 'django/django',
      version: '4.2',
      base_commit: commit(join(folder.dir, 'repo')),
      problem_statement: 'a.txt is wrong',
      hints_text: 'Write right.',
      patch: fix,
      test_patch: diffOf({}, { 'tests/a/tests.py': 'x\n' }),
      FAIL_TO_PASS: '["test_a (a.tests.T)"]',
      PASS_TO_PASS: ['test_b (a.tests.T)', '[100%]'],
      ...columns,
    };
    await folder.write({
      'rows.jsonl': jsonLines([row]),
      'suite.yaml': {
        cases: './rows.jsonl',
        repos: { [row.repo]: { source: './repo' } },
        variants: [{ id: 'floor', agent: 'noop' }],
        ...settings,
      },
    });
    const { tasks, caveats } = await load(folder, { runsHere: false });
    return { ...tasks[0], caveats };
  }

  test('gets its official image and runner under a container sandbox, and loses its hints', async () => {
    const task = await taskOf({}, { sandbox: 'podman' });
    expect(task).toMatchObject({
      labels: { repo: 'django/django', version: '4.2', namesFile: 'yes', namesFunction: 'no' },
      environment: { image: 'docker.io/swebench/sweb.eval.x86_64.django_1776_django-1:latest' },
      test: {
        command: './tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1 {modules}',
        failToPass: ['test_a (a.tests.T)'],
        passToPass: ['test_b (a.tests.T)'],
      },
    });
    expect(JSON.stringify(task)).not.toContain('Write right.');
  });

  test('may name its image', async () => {
    const task = await taskOf(
      { repo: 'psf/requests', image: 'example.com/requests:1' },
      { sandbox: 'docker' },
    );
    expect(task).toMatchObject({
      environment: { image: 'example.com/requests:1' },
      test: { command: 'pytest -rA {files}' },
    });
  });

  test('with no way to run its tests says what to set', async () => {
    const { test: tests, caveats } = await taskOf();
    expect(tests).toBeUndefined();
    expect(caveats).toContainEqual(expect.stringContaining('set repos.django/django.test.command'));
  });
});
