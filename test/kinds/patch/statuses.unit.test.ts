/** The outputs are those of pytest 9, Python 3.11, Go 1.26, gotestsum, cargo 1.95, Node 20 and jest-junit, and Gradle's and Maven's forms. */
import { describe, expect, test } from 'vitest';
import { readResults } from '../../../kinds/patch/run/grade/results/read-results.js';
import { testFinder } from '../../../kinds/patch/run/grade/results/test-ids.js';
import { verdictOf, whyReferenceFails } from '../../../kinds/patch/run/grade/results/verdict.js';

const xml = (cases, suite = 'all') =>
  `<testsuites><testsuite name="${suite}">${cases}</testsuite></testsuites>`;
const runOf = (text) => ({ exitCode: 0, results: readResults(text), complaint: '', ms: 1 });

/** How each runner reports the test `a` as passed, skipped and expected to fail, after a test `b` that passes. */
const runners = {
  'pytest -rA': {
    ids: ['t.py::a', 't.py::b'],
    say: (line) => `PASSED t.py::b\n${line}`,
    ways: ['PASSED t.py::a', 'SKIPPED [1] t.py:13: no', 'XFAIL t.py::a - later'],
  },
  "pytest's report": {
    ids: ['t.py::a', 't.py::b'],
    say: (inside) =>
      xml(`<testcase classname="t" name="b"/><testcase classname="t" name="a">${inside}</testcase>`),
    ways: ['', '<skipped type="pytest.skip"/>', '<skipped type="pytest.xfail"/>'],
  },
  unittest: {
    ids: ['a (t.T)', 'b (t.T)'],
    say: (word) => `b (t.T.b) ... ok\na (t.T.a) ... ${word}`,
    ways: ['ok', "skipped 'no'", 'expected failure'],
  },
  sympy: {
    ids: ['test_a', 'test_b'],
    say: (mark) => `t.py[2]\ntest_b ok\ntest_a ${mark}`,
    ways: ['ok', 's', 'f'],
  },
  "node:test's report": {
    ids: ['a', 'b'],
    say: (inside) =>
      xml(`<testcase classname="test" name="b"/><testcase classname="test" name="a">${inside}</testcase>`),
    ways: ['', '<skipped type="skipped"/>', '<skipped type="todo"/><failure/>'],
  },
  TAP: {
    ids: ['a', 'b'],
    say: (line) => `TAP version 13\nok 1 - b\n${line}`,
    ways: ['ok 2 - a', 'ok 2 - a # SKIP', 'not ok 2 - a # TODO'],
  },
};

describe.each(Object.entries(runners))(
  'a status other than pass or fail is misread: %s',
  (_, { ids, say, ways }) => {
    const [passed, skipped, xfailed] = ways.map((way) => runOf(say(way)));
    const [a, b] = ids;
    const lists = {
      target: { command: '', failToPass: [a], passToPass: [b] },
      guard: { command: '', failToPass: [b], passToPass: [a] },
      unlisted: { command: '' },
    };

    test('a test that passes with the reference must pass, and one that does not is no regression', () => {
      for (const test of Object.values(lists)) {
        const outcomes = [passed, skipped, xfailed].map((run) => verdictOf(test, run, passed).passed);
        expect(outcomes).toEqual([true, false, false]);
      }
      expect([skipped, xfailed].map((run) => verdictOf(lists.guard, run, run).passed)).toEqual([true, true]);
      expect(verdictOf(lists.target, xfailed, xfailed).passed).toBe(true);
    });
  },
);

const outputs = {
  'pytest -rA': [
    `PASSED my tests/test_b.py::test_b
PASSED t.py::test_p[a] b]
PASSED t.py::test_p[a::b]
PASSED t.py::test_p[f]
PASSED t.py::T::test_sub
[gw0] [ 50%] PASSED t.py::test_far
t.py::test_p[p FAILED q] PASSED                               [ 35%]
FAILED t.py::test_p[f] - g] - AssertionError: no [1] - 2
SUBFAILED(i=2) t.py::T::test_sub - assert 2 == 1`,
    [
      'my tests/test_b.py::test_b',
      't.py::test_p[a] b]',
      'test_p[a::b]',
      't.py::test_p[f]',
      'test_far',
      't.py::test_p[p FAILED q]',
    ],
    ['t.py::test_p[f] - g]', 't.py::T::test_sub'],
  ],
  unittest: ['test_doc (t.T.test_doc)\nWorks (a.b) ... ok', ['Works (a.b)', 'test_doc (t.T)'], []],
  'jest-junit': [
    xml(
      `<testcase classname="Cart add() adds 1.5 &gt; 1" name="Cart add() adds 1.5 &gt; 1"/>
<testcase classname=" top level" name=" top level"><failure>no</failure></testcase>`,
      'Cart',
    ),
    [
      'Cart > add() > adds 1.5 > 1',
      'Cart › add() › adds 1.5 > 1',
      'src/a.test.js::Cart add() adds 1.5 > 1',
      'adds 1.5 > 1',
    ],
    ['top level', 'a.test.js > top level'],
  ],
  'Gradle and Maven': [
    xml(`<testcase name="adds()" classname="com.x.CartTest"/><testcase name="sums(int, int)[1]" classname="com.x.CartTest"/>
<testcase name="empties()" classname="com.x.CartTest$Full"><failure/></testcase>`),
    [
      'adds',
      'com.x.CartTest.adds',
      'CartTest#adds',
      'CartTest > adds()',
      'com.x.CartTest::adds',
      'adds(com.x.CartTest)',
      'CartTest.sums',
    ],
    ['com.x.CartTest$Full.empties', 'CartTest > Full > empties()'],
  ],
  gotestsum: [
    xml(`<testcase classname="example.com/shop.v2/cart" name="TestAdd/two_items"/>
<testcase classname="example.com/shop.v2/till" name="TestAdd/a.b/c"><failure/></testcase>`),
    [
      'cart.TestAdd/two items',
      'example.com/shop.v2/cart::TestAdd/two_items',
      'cart/TestAdd/two_items',
      'cart/a_test.go::TestAdd/two_items',
    ],
    ['till.TestAdd/a.b/c'],
  ],
  'go test -v': [
    '--- PASS: TestAdd (0.00s)\n    --- PASS: TestAdd/x_(1.0s) (0.00s)\n--- FAIL: TestBad (0.00s)\nFAIL\nFAIL\texample.com/shop/cart\t0.004s',
    ['cart.TestAdd', 'TestAdd/x (1.0s)'],
    ['TestBad'],
  ],
  'node:test': [
    xml(
      '<testcase name="adds &amp;quot;one&amp;quot; # 3" classname="test"/><testcase name="a::b [x]" classname="test"/>',
      'cart > v1.2',
    ),
    ['adds "one" # 3', 'cart > v1.2 > adds "one" # 3', 'test/a.test.js::cart > v1.2::a::b [x]'],
    [],
  ],
  'cargo test': [
    `     Running unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)
running 2 tests
test tests::bad ... FAILED
test tests::sp - should panic ... ok
failures:
test tests::bad ... ok
   Doc-tests shop
running 1 test
test src/lib.rs - a (line 1) ... ok`,
    ['tests::sp', 'shop::tests::sp', 'sp', 'src/lib.rs - a (line 9)'],
    ['tests::bad'],
  ],
};

test.each(Object.entries(outputs))('a listed test is not found: %s', (_, [text, passing, failing]) => {
  const find = testFinder(readResults(text));
  const statusOf = (id) => `${id}: ${find(id).map(({ status }) => status)}`;
  expect([...passing, ...failing, 'Other.adds'].map(statusOf)).toEqual([
    ...passing.map((id) => `${id}: passed`),
    ...failing.map((id) => `${id}: failed`),
    'Other.adds: ',
  ]);
});

test('fault 21: a case whose every listed test would be left out is broken, and does not pass any patch', () => {
  const control = runOf('FAILED t.py::a - no network\nPASSED t.py::b');
  expect(whyReferenceFails({ passToPass: ['t.py::a'] }, control)).toMatch(/t.py::a \(passToPass\) fails/);
  expect(whyReferenceFails({ passToPass: ['t.py::a', 't.py::b'] }, control)).toBeUndefined();
});
