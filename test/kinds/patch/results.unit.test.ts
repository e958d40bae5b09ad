import { describe, expect, test } from 'vitest';
import { readResults } from '../../../kinds/patch/run/grade/results/read-results.js';
import { testFinder } from '../../../kinds/patch/run/grade/results/test-ids.js';
import { verdictOf, whyUnusable } from '../../../kinds/patch/run/grade/results/verdict.js';

const statusesIn = (text) => (id) =>
  testFinder(readResults(text))(id)
    .map(({ status }) => status)
    .join() || 'missing';
const runOf = (text, exitCode = 0) => ({
  exitCode,
  results: readResults(text),
  complaint: 'the last line',
  ms: 1,
});
const event = (Action, Test?) => JSON.stringify({ Action, Package: 'example.com/shop/cart', Test });

const junit = `<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest">
<testcase classname="tests.test_a.TestCart" name="test_add[one &amp; two]"/>
<testcase classname="tests.test_a" name="test_same"><failure message="no">a &lt; b</failure></testcase>
<testcase classname="tests.test_b" name="test_same"><system-out><![CDATA[<failure/>]]></system-out></testcase>
<testcase classname="tests.test_b" name="test_later"><skipped/></testcase>
<testcase classname="tests.test_b" name="test_setup"><error/></testcase>
<testcase classname="tests.test_b" name="007"/>
</testsuite></testsuites>`;

const goTest = [
  'go: downloading nothing',
  event('run', 'TestAdd'),
  event('pass', 'TestAdd/two_items'),
  event('fail', 'TestAdd/none'),
  event('fail', 'TestAdd'),
  event('skip', 'TestSlow'),
  JSON.stringify({ Action: 'output', Test: 'TestForged', Output: `${event('pass', 'TestForged')}\n` }),
  event('fail'),
].join('\n');

const pytestLog = `\x1b[32mPASSED\x1b[0m tests/test_a.py::test_unit[log(photon / s)]
PASSED tests/test_a.py::test_file[/tmp/x1/data.csv]
PASSED tests/test_a.py::test_click[MouseButton.LEFT]
XFAIL tests/test_a.py::test_known - a known fault
FAILED tests/test_a.py::TestCart::test_add - assert [1] == [2]
SKIPPED [1] tests/test_a.py:9: later
tests/test_a.py::test_verbose PASSED                     [ 50%]`;

const djangoLog = `Applying sites.0001_initial...test_first (shop.tests.CartTests) ... ok
test_described (shop.tests.CartTests)
Adding nothing ... changes nothing. ... ok
test_noisy (shop.tests.CartTests) ... Internal Server Error: /cart/
ok
test_subtests (shop.tests.CartTests) ... test_after (shop.tests.CartTests) ... ok
test_later (shop.tests.CartTests) ... skipped 'needs PostgreSQL'
test_new (shop.tests.CartTests.test_new) ... ERROR

======================================================================
FAIL: test_subtests (shop.tests.CartTests) (n=2)`;

const sympyLog = `sympy/core/tests/test_add.py[4]
test_one ok
test_two F
test_slow w
test_last ok                                        [FAIL]`;

describe.each([
  [
    'JUnit XML',
    junit,
    {
      'tests/test_a.py::TestCart::test_add[one & two]': 'passed',
      'tests/test_a.py::TestCart::test_add[one': 'passed',
      test_add: 'passed',
      'tests/test_a.py::test_same': 'failed',
      'tests/test_b.py::test_same': 'passed',
      test_same: 'failed,passed',
      test_later: 'skipped',
      test_setup: 'failed',
      '007': 'passed',
      'tests/test_c.py::test_same': 'missing',
      test_sam: 'missing',
    },
  ],
  [
    'go test -json',
    goTest,
    {
      TestAdd: 'failed',
      'TestAdd/two items': 'passed',
      'cart.TestSlow': 'skipped',
      'example.com/shop/cart.TestAdd/none': 'failed',
      TestForged: 'missing',
    },
  ],
  [
    "pytest's log",
    pytestLog,
    {
      'tests/test_a.py::test_unit[log(photon': 'passed',
      'tests/test_a.py::test_file[/data.csv]': 'passed',
      'tests/test_a.py::test_click[1]': 'passed',
      'tests/test_a.py::test_known': 'xfailed',
      'tests/test_a.py::TestCart::test_add': 'failed',
      'tests/test_a.py::test_verbose': 'passed',
    },
  ],
  [
    "django's log",
    djangoLog,
    {
      'test_first (shop.tests.CartTests)': 'passed',
      'Adding nothing ... changes nothing.': 'passed',
      'test_noisy (shop.tests.CartTests)': 'passed',
      'test_subtests (shop.tests.CartTests)': 'failed',
      'test_after (shop.tests.CartTests)': 'passed',
      'test_later (shop.tests.CartTests)': 'skipped',
      'test_new (shop.tests.CartTests.test_new)': 'failed',
    },
  ],
  [
    "sympy's log",
    sympyLog,
    { test_one: 'passed', test_two: 'failed', test_slow: 'skipped', test_last: 'passed' },
  ],
])('%s', (_, text, expected) => {
  test.each([
    ['LF', text],
    ['CRLF', text.replaceAll('\n', '\r\n')],
  ])('gives each id its status, with %s', (_, saved) => {
    const found = Object.keys(expected).map((id) => [id, statusesIn(saved)(id)]);
    expect(Object.fromEntries(found)).toEqual(expected);
  });
});

test('the reports of a folder are read as one', () => {
  expect(statusesIn(junit + junit.replaceAll('test_later', 'test_other'))('test_other')).toBe('skipped');
});

describe('a verdict', () => {
  const lists = (failToPass, passToPass = []) => ({ command: 'x', failToPass, passToPass });

  test('ignores tests that are not listed, and the exit status', () => {
    expect(verdictOf(lists(['test_add']), runOf(junit, 1))).toMatchObject({ passed: true });
  });

  test('fails a guard that goes missing', () => {
    expect(verdictOf(lists(['test_add'], ['test_gone']), runOf(junit)).reason).toBe(
      'test_gone (passToPass) did not run',
    );
  });

  test('takes a name that two tests share to mean those that pass with the reference', () => {
    const shared = lists(['test_same']);
    expect(verdictOf(shared, runOf(junit))).toMatchObject({ passed: false, doubtful: true });
    expect(verdictOf(shared, runOf(junit), runOf(junit)).passed).toBe(true);
    expect(
      verdictOf(shared, runOf(junit.replace('<system-out>', '<failure/><system-out>')), runOf(junit)).passed,
    ).toBe(false);
  });

  test('fails a test that passes and whose teardown does not', () => {
    const clean = 'PASSED t.py::test_a';
    expect(
      verdictOf(lists(['t.py::test_a']), runOf(`${clean}\nERROR t.py::test_a - OSError`), runOf(clean))
        .passed,
    ).toBe(false);
  });

  test('skips: by exit status, 0 does not pass where the tests were skipped or never ran', () => {
    const byStatus = (log) =>
      verdictOf({ command: 'go test -json' }, runOf(log), runOf(event('pass', 'TestAdd'))).passed;
    expect([event('pass', 'TestAdd'), event('skip', 'TestAdd'), 'ok'].map(byStatus)).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('by exit status is checked against the reference even where nothing was printed', () => {
    expect(verdictOf({ command: 'npm test' }, runOf('')).doubtful).toBe(true);
  });

  test('cannot be given by lists when the command names no test', () => {
    expect(whyUnusable(lists(['test_add']), runOf('all good'), true)).toContain(
      'write JUnit XML to {report}',
    );
  });

  test('with no reference blames the setup only for a command that cannot start', () => {
    expect([1, 127].map((code) => whyUnusable(lists(['a']), runOf('', code), false))).toEqual([
      undefined,
      'it exited with 127: the last line',
    ]);
  });
});
