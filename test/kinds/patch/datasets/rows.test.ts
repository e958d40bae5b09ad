import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { patchedFiles } from '../../../../adapters/git/apply.js';
import { openSnapshot } from '../../../../adapters/git/snapshot.js';
import { sourceFiles } from '../../../../adapters/search/source-files.js';
import { openServices } from '../../../../adapters/services.js';
import { stepsOf } from '../../../../kinds/patch/load/datasets/eval-script.js';
import { datasetOf } from '../../../../kinds/patch/load/datasets/index.js';
import { pythonList } from '../../../../kinds/patch/load/datasets/python-list.js';
import { runnerScripts } from '../../../../kinds/patch/run/grade/runner-scripts.js';
import { parseDiff } from '../../../../kinds/patch/schema/diff.js';
import { frozenPredictions } from '../../../../kinds/patch/schema/predictions.js';
import { fix, folderWith, load, refusal } from '../../../adapters/suite-files/load.js';
import { commit, diffOf, jsonLines, under } from '../diffs.js';
import { evalScript } from './eval-script.js';

const common = {
  instance_id: 'acme__Shop-1',
  repo: 'acme/shop',
  base_commit: 'HEAD',
  problem_statement: 'a.txt is wrong',
  patch: fix,
  test_patch: diffOf({}, { 'tests/test_a.py': 'x\n' }),
};
const verified = { ...common, FAIL_TO_PASS: '["tests/test_a.py::test_a"]', PASS_TO_PASS: '[]' };
const elsewhere = { runsHere: false };

function read(columns) {
  const row = datasetOf(columns).parse(columns);
  const [reference, hidden] = [row.reference, row.hidden].map((diff) => parseDiff(diff?.text ?? ''));
  return { ...row, ...row.harness({ reference, hidden }) };
}

async function folderOf(rows, { repository = {}, files = {}, ...settings } = {}) {
  const folder = await folderWith({
    'rows.jsonl': jsonLines(rows),
    'suite.yaml': {
      cases: './rows.jsonl',
      sandbox: 'podman',
      repos: { [rows[0].org ? 'acme/shop' : rows[0].repo]: { source: './repo', ...repository } },
      variants: [{ id: 'floor', agent: 'noop' }],
      ...settings,
    },
    ...files,
  });
  commit(join(folder.dir, 'repo'));
  return folder;
}

describe('SWE-bench Verified', () => {
  test.each([
    ['1.11', '/testbed'],
    ['2.2', '/testbed'],
    ['3.0', undefined],
  ])("django %s is tested as patched, not as the image's installed copy", (version, path) => {
    expect(read({ ...verified, repo: 'django/django', version }).env.PYTHONPATH).toBe(path);
  });

  test("a step of a row's script is not lost, and the hidden tests are not in its command", () => {
    const steps = ['export SETUPTOOLS_USE_DISTUTILS=stdlib', 'python -m pip install -e .[test] --verbose'];
    const eval_script = evalScript(common.test_patch, steps, 'pytest -rA tests/test_a.py');
    expect(stepsOf(eval_script)).toEqual({
      prepare: ['cd /testbed', 'export SETUPTOOLS_USE_DISTUTILS=stdlib'],
      run: ['pytest -rA tests/test_a.py'],
    });
    const row = { ...verified, instance_id: 'astropy__astropy-8872', repo: 'astropy/astropy' };
    expect(read({ ...row, eval_script }).command).toContain('=stdlib\npytest -rA tests/test_a.py');
    expect(read(row).obstacle).toContain('eval_script');
  });

  test("a script's runner is still protected from the agent, and sphinx's still names its tests", async () => {
    const commandOf = (run) => read({ ...verified, eval_script: evalScript('', [], run) }).command;
    const command = commandOf("PYTHONWARNINGS='ignore' bin/test -C a.py");
    expect(await runnerScripts(command, async (path) => (path === 'bin/test' ? '' : undefined))).toEqual([
      'bin/test',
    ]);
    expect(commandOf('tox --current-env -epy39 -v -- tests/a.py')).toContain('-v -- -rA tests/a.py');
  });

  test('a fix to compiled code is built before the tests', () => {
    const patch = diffOf({ 'a.pyx': 'a\n' }, { 'a.pyx': 'b\n' });
    expect(read({ ...verified, patch }).command).toMatch(/pip install .*-e \.\npytest -rA/);
  });

  test('rows that need the network are named, and hold up no others unless they are all that is chosen', async () => {
    const rows = [1142, 1724].map((number) => ({
      ...verified,
      repo: 'psf/requests',
      instance_id: `psf__requests-${number}`,
    }));
    const folder = await folderOf(rows);
    const { tasks, caveats } = await load(folder, elsewhere);
    expect(tasks.map((task) => [task.test?.command, task.environment.platform])).toEqual([
      ['pytest -rA {files}', 'linux/amd64'],
      [undefined, 'linux/amd64'],
    ]);
    expect(caveats).toEqual([
      expect.stringMatching(
        /^psf__requests-1724 cannot be run.*no network. Set repos.psf\/requests.test.command/,
      ),
    ]);
    expect(await refusal(folder, { ...elsewhere, select: '1724' })).toMatch(
      /psf__requests-1724 cannot be run/,
    );
  });

  test('--select gets past a row with a broken diff', async () => {
    const folder = await folderOf([verified, { ...verified, instance_id: 'broken', patch: 'no diff' }]);
    expect(await refusal(folder, elsewhere)).toMatch(/rows.jsonl:2: patch: changes no file/);
    expect((await load(folder, { ...elsewhere, select: 'Shop' })).tasks).toHaveLength(1);
  });
});

describe('SWE-bench Multilingual', () => {
  const gin = { ...common, repo: 'gin-gonic/gin', FAIL_TO_PASS: ['TestA'] };
  const eval_script = evalScript(common.test_patch, ['make'], 'go test -v . -run "TestA"');

  test.each([
    ['one of its repositories, whose tests are Python files', { ...gin, repo: 'micropython/micropython' }],
    [
      'any repository with no Python in its diffs',
      { ...gin, repo: 'a/b', test_patch: diffOf({}, { 'a_test.go': 'x\n' }) },
    ],
    ['a runner whose results cannot be read', { ...gin, eval_script, log_parser: 'parse_log_maven' }],
  ])('pytest is not given to %s', (_, columns) => {
    expect(read(columns)).toMatchObject({ obstacle: expect.any(String) });
    expect(read(columns).command).toBeUndefined();
  });

  test("a row runs its own script, with its image's own PATH", () => {
    const { command, env } = read({ ...gin, eval_script, log_parser: 'parse_log_gotest' });
    expect(command).toContain('cd /testbed\nmake\ngo test -v . -run "TestA"');
    expect(env.PATH).toBeUndefined();
  });

  test("the remedy works: the suite's command runs in the official image", async () => {
    const folder = await folderOf([gin], { repository: { test: { command: 'go test -v ./...' } } });
    const [task] = (await load(folder, elsewhere)).tasks;
    expect([task.unrunnable, task.test.command, task.environment.image, task.environment.env]).toEqual([
      undefined,
      'go test -v ./...',
      'docker.io/swebench/sweb.eval.x86_64.acme_1776_shop-1:latest',
      {},
    ]);
  });
});

describe('SWE-bench Live', () => {
  const live = {
    ...verified,
    difficulty: { files: 1, hunks: '2', lines: 0 },
    test_cmds: ['poetry run pytest -rA'],
    log_parser: 'pytest',
  };

  test('a row has its own image and commands, and its difficulty becomes labels', () => {
    expect(read({ ...live, rebuild_cmds: ['make'], print_cmds: ['cat log'] })).toMatchObject({
      labels: { fixFiles: '1', fixHunks: '2', fixLines: '0' },
      image: 'docker.io/starryzhang/sweb.eval.x86_64.acme_1776_shop-1',
      command: expect.stringContaining('make\npoetry run pytest -rA\ncat log'),
    });
  });

  test.each([
    [{ log_parser: 'def parser(log): ...' }, /log_parser/],
    [{ docker_image: 'starryzhang/sweb.eval.win.acme_1776_shop-1' }, /Windows/],
  ])('a row with %j is not run', (columns, why) => {
    expect(read({ ...live, ...columns }).obstacle).toMatch(why);
  });
});

describe('SWE-bench Pro', () => {
  test.each([
    [
      String.raw`['a | b', "it's", 'both \' and "', 'a\\n', '\xe9\u200b\U0001f600\n',]`,
      ['a | b', "it's", 'both \' and "', 'a\\n', 'é\u200b😀\n'],
    ],
    ['[]', []],
    ["['a' 'b']", undefined],
    ["['a', __import__('os')]", undefined],
    ["['cut", undefined],
  ])('the Python list %s', (text, list) => expect(pythonList(text)).toEqual(list));

  test('a row keeps its lists, and tells the agent its requirements and interface', () => {
    const columns = {
      requirements: 'Say right.',
      interface: 'right()',
      repo_language: 'js',
      dockerhub_tag: 'acme.shop-1',
    };
    expect(
      read({ ...common, ...columns, fail_to_pass: `['a', "it's"]`, pass_to_pass: '["b"]' }),
    ).toMatchObject({
      issue: 'a.txt is wrong\n\nRequirements:\nSay right.\n\nInterface:\nright()',
      failToPass: ['a', "it's"],
      passToPass: ['b'],
      image: 'docker.io/jefzda/sweap-images:acme.shop-1',
      obstacle: expect.stringContaining('not in its rows'),
    });
  });
});

describe('Multi-SWE-bench', () => {
  const result = { run: 'NONE', test: 'FAIL', fix: 'PASS' };
  const pull = { org: 'acme', repo: 'shop', number: 7 };
  const row = {
    ...pull,
    state: 'closed',
    title: 'Write right',
    body: 'Write right in a.txt',
    base: { label: 'acme:main', ref: 'main', sha: 'HEAD' },
    resolved_issues: [
      { number: 5, title: 'It is wrong', body: null },
      { number: 6, title: 'Again', body: 'Still wrong' },
    ],
    fix_patch: fix,
    test_patch: common.test_patch,
    p2p_tests: { kept: result },
    f2p_tests: { failed: result, ofAnotherRow: null },
    s2p_tests: { skipped: result },
    n2p_tests: { added: result },
  };
  const repository = { test: { command: 'cargo test' } };

  test("a row gives its issues and not its pull request's text, and finds its prediction, as a Pro row does", async () => {
    const predictions = {
      'multi.jsonl': jsonLines([{ ...pull, number: '7', fix_patch: fix }]),
      'pro.json': [{ instance_id: 'acme__shop-7', patch: fix, prefix: 'mine' }],
    };
    const variants = Object.keys(predictions).map((file) => ({ id: file, agent: { predictions: file } }));
    const folder = await folderOf([row], { repository, variants, files: predictions });
    const { tasks, suite } = await load(folder, elsewhere);
    expect(tasks).toMatchObject([
      {
        id: 'acme__shop-7',
        issue: 'It is wrong\n\nAgain\n\nStill wrong',
        test: { failToPass: ['failed', 'skipped', 'added'], passToPass: ['kept'] },
      },
    ]);
    const { blobs } = await openServices(folder.env);
    const frozen = suite.variants.map(({ id, files }) => blobs.json(files[id], frozenPredictions));
    expect(await Promise.all(frozen)).toEqual(variants.map(() => [['acme__shop-7', tasks[0].reference]]));
  });

  test.each([
    ['no command', {}, /acme__shop-7 cannot be run\n.*Set repos.acme\/shop.test.command/],
    [
      'its own image, which holds the fix',
      { ...repository, image: 'mswebench/acme_m_shop:pr-7' },
      /fix.patch/,
    ],
  ])('a row with %s is refused', async (_, repository, message) => {
    expect(await refusal(await folderOf([row], { repository }), elsewhere)).toMatch(message);
  });
});

describe('SWE-smith', () => {
  const working = {
    'shop.py': 'right\n',
    'tests/test_a.py': 'a\n',
    'tests/test_b.py': 'b\n',
    'a_test.go': 'func TestA(t *testing.T) {}\n',
  };
  const row = {
    instance_id: 'acme__shop.0123abcd.func_basic__x1',
    repo: 'swesmith/acme__shop.0123abcd',
    image_name: 'swebench/swesmith.x86_64.acme_1776_shop.0123abcd',
    problem_statement: 'It is wrong',
    patch: diffOf(working, { 'shop.py': 'wrong\n' }),
    FAIL_TO_PASS: ['tests/test_a.py::test_a', 'shop.py::shop.doctest'],
    PASS_TO_PASS: ['tests/test_b.py::test_b'],
  };
  const files = under('repo', working);

  test('its patch is the bug: the base has it and lacks the tests that show it, and the reference undoes it', async () => {
    const go = { ...row, instance_id: 'go', FAIL_TO_PASS: ['TestA/sub'], PASS_TO_PASS: [] };
    const folder = await folderOf([row, go, { ...row, instance_id: 'mute', problem_statement: '' }], {
      files,
    });
    const { tasks, caveats } = await load(folder, elsewhere);
    const services = await openServices(folder.env);
    const seen = tasks.map(async (task) => {
      const snapshot = await openSnapshot(task.snapshot, services);
      const written = async (blob) =>
        [...(await patchedFiles(snapshot, await services.blobs.get(blob)))].map(
          ([path, bytes]) => `${path}: ${bytes}`,
        );
      return {
        paths: (await sourceFiles(snapshot)).map(({ path }) => path),
        code: readFileSync(join(snapshot.dir, 'shop.py'), 'utf8'),
        reference: await written(task.reference),
        hidden: await written(task.test.patch),
        command: task.test.command,
      };
    });
    expect(await Promise.all(seen)).toMatchObject([
      {
        paths: ['a.txt', 'a_test.go', 'shop.py', 'tests/test_b.py'],
        code: 'wrong\n',
        reference: ['shop.py: right\n'],
        hidden: ['tests/test_a.py: a\n'],
        command: expect.stringMatching(/^pytest .* 'tests\/test_a.py' 'shop.py' 'tests\/test_b.py'$/),
      },
      {
        hidden: [`a_test.go: ${working['a_test.go']}`],
        command: expect.stringContaining('go test -v ./...'),
      },
    ]);
    expect(tasks[0].environment.image).toBe(`docker.io/${row.image_name}`);
    expect(caveats).toEqual(['Rows with no issue to give an agent are left out.']);
  });

  test('a source that has the bug already is refused', async () => {
    const folder = await folderOf([row], { files: { ...files, 'repo/shop.py': 'wrong\n' } });
    expect(await refusal(folder, elsewhere)).toMatch(
      /rows.jsonl:1: patch: cannot make the bug.*\n.*default branch/,
    );
  });
});
