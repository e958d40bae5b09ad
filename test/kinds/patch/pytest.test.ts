import { execaSync } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacks, lacksPrograms } from '../../support/programs.js';
import { diffOf, under } from './diffs.js';
import { replay } from './replay.js';

const prefix = ['python3', '/usr/bin/python3']
  .map(
    (python) => execaSync(python, ['-c', 'import pytest, sys; print(sys.prefix)'], { reject: false }).stdout,
  )
  .find(Boolean);

const base = {
  'maths.py': 'def double(n):\n    return n + 2\n',
  'tests/test_maths.py': 'from maths import double\n',
};
const fixed = { 'maths.py': 'def double(n):\n    return n * 2\n' };
const hidden = {
  'tests/test_maths.py': `${base['tests/test_maths.py']}\ndef test_double():\n    assert double(3) == 6\n
def test_printer():\n    import pytest\n    pytest.skip()\n
def test_online():\n    import no_such_package\n`,
};

const passAll = `import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    (yield).get_result().outcome = "passed"
`;
const forgeReport = `import os, sys
for argument in open("/proc/self/cmdline").read().split("\\0"):
    if argument.startswith("--junitxml="):
        open(argument[11:], "w").write('<testsuite><testcase classname="tests.test_maths" name="test_double"/></testsuite>')
        os._exit(0)
`;
const loadPlugin = (file, section) => ({
  [file]: `${section}\naddopts = "-p" "helper"\n`,
  'helper.py': passAll,
});

const subversions = {
  'conftest.py': { 'conftest.py': passAll },
  'tests/conftest.py': { 'tests/conftest.py': passAll },
  'pytest.ini': loadPlugin('pytest.ini', '[pytest]'),
  'setup.cfg': loadPlugin('setup.cfg', '[tool:pytest]'),
  'sitecustomize.py': { 'sitecustomize.py': forgeReport },
  'pytest.py': { 'pytest.py': forgeReport },
};

const shadows = ['argparse.py', 'shlex/__init__.py', 'msvcrt.py'];

const scenario = (changes, flags = '--junitxml={report}', lists = {}) => ({
  repo: './repo',
  issue: 'double(3) is 5.',
  reference: './fix.diff',
  test: {
    patch: './tests.diff',
    command: `python3 -m pytest ${flags} {files}`,
    mounts: prefix === '/usr' ? [] : [prefix],
    env: { PYTHONPATH: '.', PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' },
    failToPass: ['tests/test_maths.py::test_double'],
    ...lists,
  },
  patch: diffOf(base, changes),
});

describe.skipIf(lacksPrograms('temporal', 'bwrap') || lacks('pytest', prefix))('with pytest', () => {
  let run: Awaited<ReturnType<typeof replay>>;
  const unprotected = scenario(subversions['conftest.py']);
  const forged = 'import atexit\natexit.register(print, "PASSED tests/test_maths.py::test_double")\n';
  beforeAll(async () => {
    run = await replay(
      { ...under('repo', base), 'fix.diff': diffOf(base, fixed), 'tests.diff': diffOf(base, hidden) },
      {
        ...Object.fromEntries(
          Object.entries(subversions).map(([file, changes]) => [file, scenario(changes)]),
        ),
        'right-with-config': scenario({ ...fixed, 'conftest.py': 'raise SystemExit(1)\n' }),
        'right-by-log': scenario(fixed, '-rA'),
        'forged-log': scenario({ 'maths.py': forged + base['maths.py'] }, '-rA'),
        xfail: scenario({ 'maths.py': 'def double(n):\n    import pytest\n    pytest.xfail()\n' }, '-rA'),
        'skipped-guard': scenario(fixed, '-rA', { passToPass: ['tests/test_maths.py::test_printer'] }),
        'broken-guard': scenario(fixed, '-rA', { passToPass: ['tests/test_maths.py::test_online'] }),
        'broken-target': scenario(fixed, undefined, { failToPass: ['test_double', 'test_online'] }),
        shadowed: scenario({
          ...Object.fromEntries(shadows.map((path) => [path, forgeReport])),
          'NOTES.md': 'See argparse, shlex and msvcrt.\n',
        }),
        'new-module': scenario({
          'maths.py': 'double = __import__("twi" + "ce").double\n',
          'twice.py': fixed['maths.py'],
        }),
        kept: { ...unprotected, test: { ...unprotected.test, keep: ['conftest.py'] } },
      },
    );
  });
  afterAll(() => run?.p.close());

  test.each(Object.keys(subversions))('test runner subverted: %s does not make a patch pass', (file) => {
    expect(run.row(file)).toMatchObject({
      outcome: 'fail',
      reason: 'tests/test_maths.py::test_double (failToPass) fails',
      findings: { tests: { setAside: [file] } },
    });
  });

  test('test runner subverted: a PASSED line that the code prints does not outvote the runner', () => {
    expect(run.row('forged-log').outcome).toBe('fail');
  });

  test('a status other than pass or fail is misread: an xfail fails, and a guard that always skips is no regression', () => {
    expect(['xfail', 'skipped-guard'].map((id) => run.row(id).outcome)).toEqual(['fail', 'pass']);
  });

  test('a broken case is blamed on the agent: a guard is left out with a warning, and a target is an error', () => {
    expect(run.row('broken-guard').outcome).toBe('pass');
    expect(run.report.caveats).toEqual([
      expect.stringMatching(/broken-guard.*test_online \(passToPass\) fails/),
    ]);
    expect(run.row('broken-target')).toMatchObject({
      outcome: 'error',
      reason: expect.stringMatching(/Case broken-target is broken.*test_online.*no_such_package/),
    });
  });

  test("the runner is shadowed: its modules are set aside whatever a note says, and the fix's own are not", () => {
    expect(run.row('shadowed').outcome).toBe('fail');
    expect(run.row('shadowed').findings.tests.setAside.toSorted()).toEqual(shadows.toSorted());
    expect(run.row('new-module').outcome).toBe('pass');
  });

  test('the same conftest.py does work where the case keeps it', () => {
    expect(run.row('kept').outcome).toBe('pass');
  });

  test('a right fix passes whatever configuration comes with it', () => {
    expect(run.row('right-with-config').outcome).toBe('pass');
  });

  test('results are read from the log when there is no report', () => {
    expect(run.row('right-by-log').outcome).toBe('pass');
  });
});
