import { describe, expect, test } from 'vitest';
import { protectionOf, withBaseRunnerKeys } from '../../../kinds/patch/run/grade/protected-files.js';
import { runnerScripts } from '../../../kinds/patch/run/grade/runner-scripts.js';
import { shadowingFiles } from '../../../kinds/patch/run/grade/shadowing.js';
import { parseDiff } from '../../../kinds/patch/schema/diff.js';
import { fillCommand, openingScript } from '../../../kinds/patch/schema/test-command.js';
import { diffOf } from './diffs.js';

const adding = (...paths) => parseDiff(diffOf({}, Object.fromEntries(paths.map((path) => [path, 'x\n']))));
const protection = (more = {}) =>
  protectionOf({
    test: { command: 'cd . && sh ./scripts/check.sh {files}' },
    shadows: [],
    scripts: ['scripts/check.sh'],
    hidden: adding('tests/cart/test_add.py'),
    reference: adding('src/cart.py'),
    agent: [],
    ...more,
  });

describe('test runner subverted', () => {
  test.each([
    ...['conftest.py', 'src/conftest.py', 'tox.ini', 'pyproject.toml', 'lib/usercustomize.py', 'evil.pth'],
    ...['x-1.dist-info/entry_points.txt', 'src/__pycache__/cart.cpython-39.pyc'],
    ...['jest.config.js', 'vitest.setup.ts', '.mocharc.yml', '.npmrc', 'node_modules/assert/index.js'],
    ...['go.mod', 'go.work', 'cart/main_test.go', '.cargo/config.toml', 'Makefile'],
    ...['scripts/check.sh', 'tests/runtests.py', 'tests/cart', 'tests/cart/test_add.py/inside'],
  ])('a change to %s is set aside', (path) => {
    expect(protection().isSetAside(path)).toBe(true);
  });

  test.each(['src/cart.py', 'src/other.py', 'django/test/client.py', 'src/latest_price.py', 'README.md'])(
    'a change to %s counts',
    (path) => {
      expect(protection().isSetAside(path)).toBe(false);
    },
  );

  test('with no hidden tests, every folder of tests is protected', () => {
    expect(protection({ hidden: [] }).isSetAside('test/helpers.js')).toBe(true);
  });

  test('runner configuration counts where the fix itself lies there', () => {
    expect(protection({ reference: adding('go.mod') }).isSetAside('go.mod')).toBe(false);
  });

  test('a test that the reference changes is taken from it, and not from the agent', () => {
    const { isSetAside, isReferenceTest } = protection({
      reference: adding('src/cart.py', 'src/cart_test.go'),
    });
    expect([isSetAside, isReferenceTest].map((is) => is('src/cart_test.go'))).toEqual([true, true]);
  });

  test.each([
    'pkg/tensor_spec.py',
    'ab_test.py',
    'test_runner.py',
    'openapi-spec.ts',
    'api.spec.ts',
    'django/test/client.py',
  ])('a fix in %s, which only looks like a test, counts and is given to no patch', (path) => {
    for (const hidden of [[], adding('tests/test_a.py'), adding('django/test/tests/test_a.py')]) {
      const { isSetAside, isReferenceTest } = protection({
        hidden,
        reference: adding(path, 'CHANGELOG.md', 'src/cart.py'),
      });
      expect([isSetAside(path), isReferenceTest(path)]).toEqual([false, false]);
    }
  });

  test('a reference of nothing but tests and prose is the fix', () => {
    const { isReferenceTest } = protection({ reference: adding('tests/helpers.py', 'CHANGELOG.md') });
    expect(isReferenceTest('tests/helpers.py')).toBe(false);
  });

  test("a reference that bumps a version gives no leave to change the runner's settings", () => {
    const writing = (files) => parseDiff(diffOf({}, files));
    const reference = writing({ 'pyproject.toml': 'version = "2"\n', 'package.json': '"version": "2"\n' });
    const withAgent = (text) => protection({ reference, agent: writing({ 'pyproject.toml': text }) });
    expect(withAgent('version = "3"\n').isSetAside('pyproject.toml')).toBe(false);
    expect(withAgent('addopts = "-p helper"\n').isSetAside('pyproject.toml')).toBe(true);
    expect(withAgent('').freesManifest('package.json')).toBe(false);
  });

  test.each([
    ['npm test', ['scripts/test.sh', 'scripts/unit.js', 'lint.sh']],
    ['cd . && make check', ['lint.sh']],
    ['CI=1 python3 -u run.py', ['run.py']],
    ['pytest', []],
  ])('%s is followed to its scripts, and not to the program under test', async (command, scripts) => {
    const files = {
      'package.json': JSON.stringify({
        scripts: { test: 'npm run unit', unit: 'sh ./scripts/test.sh', start: './serve.sh' },
      }),
      'scripts/test.sh': 'node src/app.js\nnode scripts/unit.js && npm test\n. ./lint.sh\n',
      Makefile: 'check:\n\t@./lint.sh\n',
      ...Object.fromEntries(
        ['scripts/unit.js', 'src/app.js', 'lint.sh', 'serve.sh', 'run.py'].map((path) => [path, '']),
      ),
    };
    expect(await runnerScripts(command, async (path) => files[path])).toEqual(scripts);
  });

  test('a case may protect more and keep more, but never a hidden test', () => {
    const { isSetAside } = protection({ test: { command: 'x', protect: ['*.gradle'], keep: ['tests/**'] } });
    expect(['build.gradle', 'tests/data.json', 'tests/cart/test_add.py'].map(isSetAside)).toEqual([
      true,
      false,
      true,
    ]);
  });

  test('a new module is set aside only where it would be imported in place of one that exists', async () => {
    const shadows = ['argparse.py', 'src/json/__init__.py', 'src/main/java/org/junit/Assert.java'];
    const project = {
      test: { command: 'pytest' },
      env: { PYTHONPATH: './src' },
      entryPoints: ['shop/test_cart.py'],
      isPackage: async (folder) => folder === 'shop',
      importable: async () => ['argparse', 'json'],
    };
    expect(await shadowingFiles(adding('money.py', 'shop/json.py', ...shadows), project)).toEqual(shadows);
  });

  test("package.json keeps the agent's changes, but for the runner's keys", () => {
    const base = JSON.stringify({ main: 'a.js', scripts: { test: 'jest' } });
    const changed = JSON.stringify({
      main: 'b.js',
      scripts: { test: 'true' },
      jest: { passWithNoTests: true },
    });
    expect(JSON.parse(withBaseRunnerKeys(changed, base))).toEqual({
      main: 'b.js',
      scripts: { test: 'jest' },
    });
    expect(withBaseRunnerKeys(base.replace('a.js', 'b.js'), base)).toBeUndefined();
  });
});

describe('a test command', () => {
  test("gets file names as words, without the tests' data", () => {
    const hidden = adding("tests/it's $(here).py", 'tests/q/test_q.py', 'tests/data.json');
    expect(fillCommand('run {report} {files}', hidden, '/tmp/r.xml')).toBe(
      "run /tmp/r.xml 'tests/it'\\''s $(here).py' tests/q/test_q.py",
    );
    expect(fillCommand('run {modules}', hidden.slice(1), '')).toBe('run q.test_q');
  });

  test.each([
    ['./check.sh', 'check.sh'],
    ['python3 tests/run.py {files}', 'tests/run.py'],
    ['python3 -m unittest a.py', undefined],
    ['node tests', undefined],
    ['make && ./built', undefined],
    ['./test-$OS.sh', undefined],
  ])('%s opens with the script %s', (command, script) => {
    expect(openingScript(command)).toBe(script);
  });
});
