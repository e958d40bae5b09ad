import { describe, expect, test } from 'vitest';
import { parseDiff } from '../../domain/patch/diff.js';
import { protectionOf, withBaseRunnerKeys } from '../../domain/patch/protected-files.js';
import { fillCommand, openingScript } from '../../domain/patch/test-command.js';
import { diffOf } from './diffs.js';

const adding = (...paths) => parseDiff(diffOf({}, Object.fromEntries(paths.map((path) => [path, 'x\n']))));
const protection = (more = {}) =>
  protectionOf({
    test: { command: 'cd . && sh ./scripts/check.sh {files}' },
    issue: 'It is wrong.',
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
      reference: adding('src/cart.py', 'src/test_cart.py'),
    });
    expect([isSetAside, isReferenceTest].map((is) => is('src/test_cart.py'))).toEqual([true, true]);
  });

  test('a case may protect more and keep more, but never a hidden test', () => {
    const { isSetAside } = protection({ test: { command: 'x', protect: ['*.gradle'], keep: ['tests/**'] } });
    expect(['build.gradle', 'tests/data.json', 'tests/cart/test_add.py'].map(isSetAside)).toEqual([
      true,
      false,
      true,
    ]);
  });

  test('a new top-level module counts only where the patch has a use for it', () => {
    const agent = parseDiff(
      diffOf({}, { 'argparse.py': 'exit(0)\n', 'money.py': 'x\n', 'src/cart.py': 'import money\n' }),
    );
    expect(['argparse.py', 'money.py'].map(protection({ agent }).isSetAside)).toEqual([true, false]);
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
