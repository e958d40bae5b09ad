import { execaSync } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacks, lacksPrograms } from '../support/programs.js';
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
  'tests/test_maths.py': `${base['tests/test_maths.py']}\ndef test_double():\n    assert double(3) == 6\n`,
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

const scenario = (changes, flags = '--junitxml={report}') => ({
  repo: './repo',
  issue: 'double(3) is 5.',
  reference: './fix.diff',
  test: {
    patch: './tests.diff',
    command: `python3 -m pytest ${flags} {files}`,
    mounts: prefix === '/usr' ? [] : [prefix],
    env: { PYTHONPATH: '.', PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' },
    failToPass: ['tests/test_maths.py::test_double'],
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
