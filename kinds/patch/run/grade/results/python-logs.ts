/** What Python's runners print. SWE-bench took its test ids from these lines, so they are names here too. */
import { endings, isWorse, type TestResult, type TestStatus } from './test-result.js';

const statuses: Record<string, TestStatus> = {
  PASSED: 'passed',
  XPASS: 'passed',
  XFAIL: 'xfailed',
  SUBFAIL: 'failed',
  SUBFAILED: 'failed',
  FAILED: 'failed',
  ERROR: 'failed',
  SKIPPED: 'skipped',
  ok: 'passed',
  OK: 'passed',
  FAIL: 'failed',
  skipped: 'skipped',
  'expected failure': 'xfailed',
  'unexpected success': 'failed',
  F: 'failed',
  E: 'failed',
  f: 'xfailed',
  X: 'passed',
};

const pytestWord = '(?<word>PASSED|XPASS|XFAIL|FAILED|ERROR|SKIPPED)';
/** pytest-xdist puts its worker and the progress first. */
const pytestSummary = new RegExp(`^(?:\\[gw\\d+\\] (?:\\[.{1,15}?\\] )?)?${pytestWord} (?<rest>[^:]+::.+)$`);
const pytestSubtest = /^(?:[[(].*[\])] )?(?<word>SUBFAIL(?:ED)?)(?:[[(].*?[\])])? (?<rest>[^\s:]+::.+)$/;
const pytestProgress = new RegExp(
  `^(?<id>[^:]+::.+) ${pytestWord}(?: \\(.*\\))?(?: +\\[[^[]*\\]| +\\d[\\w. ]*)?$`,
);
const pytestSkips = /^SKIP(?:PED)? \[(\d+)\] ([^:]+)(?::\d+)?: /;

/** `pytest -rA` and `pytest -v`. A test has several lines when its teardown or a subtest fails, and the worst counts. */
export function readPytestLog(lines: readonly string[]): TestResult[] {
  const tests = new Map<string, TestStatus>();
  const skips: TestResult[] = [];
  for (const line of lines) {
    const [, count, file] = pytestSkips.exec(line) ?? [];
    if (file) skips.push({ names: [file], status: 'skipped', unnamed: Number(count) });
    if (file || !line.includes('::')) continue;
    const match = pytestSummary.exec(line) ?? pytestSubtest.exec(line) ?? pytestProgress.exec(line);
    const { word = '', rest = '', id = nodeIdIn(rest, word) } = match?.groups ?? {};
    const status = statuses[word];
    // With -vv, an inherited test is followed by the file that defines it.
    const name = id.replace(/ <- \S+$/, '');
    if (status && !isWorse(tests.get(name) ?? 'passed', status)) tests.set(name, status);
  }
  return [...[...tests].map(([id, status]) => ({ names: namesOfNode(id), status })), ...skips];
}

/** A summary line goes on with " - " and a message, and both a parameter and a message may hold "] - ". */
function nodeIdIn(rest: string, word: string): string {
  if (word === 'PASSED') return rest;
  const plain = /^[^:]+::[^\s[]*/.exec(rest)?.[0] ?? '';
  if (rest[plain.length] !== '[') return plain.includes('.py::') ? plain : (rest.split(' - ')[0] ?? '');
  const endsBefore = (next: RegExp) => [...rest.matchAll(next)].map(({ index }) => index + 1);
  const ends = endsBefore(/\](?= - |$)/g);
  // Before version 7, pytest puts only a space before the reason of an XPASS.
  const end = ends.find((at) => !closesBracket(rest.slice(at))) ?? ends[0] ?? endsBefore(/\] /g)[0];
  return rest.slice(0, end);
}

/** Whether the text closes a bracket that was opened before it. */
function closesBracket(text: string): boolean {
  let open = 0;
  return (text.match(/[[\]]/g) ?? []).some((bracket) => {
    open += bracket === '[' ? 1 : -1;
    return open < 0;
  });
}

function namesOfNode(id: string): string[] {
  const [, path = '', parameters = ''] = /^([^:]*[^[]*)(.*)$/.exec(id) ?? [];
  return [...endings(path.split('::'), '::').map((name) => name + parameters), asSweBenchLists(id)];
}

/** For some repositories it keeps only the last part of a path, and matplotlib's buttons are numbers. */
function asSweBenchLists(id: string): string {
  return id
    .replace(/\[\/(?!\/)[^*]*\/(?=[^*]*$)/, '[/')
    .replaceAll('MouseButton.LEFT', '1')
    .replaceAll('MouseButton.RIGHT', '3');
}

/** sympy's `bin/test --verbose`. Its other marks, such as s and w, are skips. */
export function readSympyLog(lines: readonly string[]): TestResult[] {
  let file = '';
  return lines.flatMap((line) => {
    file = /^(\S+\.py) ?\[\d+\]/.exec(line)?.[1] ?? file;
    const [, name, mark = ''] = /^(test_\w+) (?:.* )?(ok|[FEsfXwTK])(?: +\[(?:OK|FAIL)\])?$/.exec(line) ?? [];
    return file && name ? [{ names: [`${file}::${name}`, name], status: statuses[mark] ?? 'skipped' }] : [];
  });
}

const unittestStart = /(?:^|\.\.\. ?)([^\s().]+) \(([^\s().]+\.[^\s()]+)\)(?= \.\.\.|$)/g;
const unittestEnd =
  /(?:^|\.\.\. +)(ok|OK|FAIL|ERROR|skipped|expected failure|unexpected success)(?: ['"].*)?$/;
const unittestFailure = /^(?:FAIL|ERROR): ([^\s().]+) \(([^\s()]+)\)/;

/**
 * unittest at verbosity 2, which django's runner is. A test's docstring takes a line of its own, its
 * output may come between its name and its status, and one whose subtests fail gets no status at all.
 */
export function readUnittestLog(lines: readonly string[]): TestResult[] {
  const tests = new Map<string, TestResult>();
  const testNamed = (method = '', owner = ''): TestResult => {
    const className = owner.endsWith(`.${method}`) ? owner.slice(0, -method.length - 1) : owner;
    const name = `${method} (${className})`;
    const names = [
      name,
      `${method} (${className}.${method})`,
      ...endings([...className.split('.'), method], '.'),
    ];
    const test = tests.get(name) ?? { names, status: 'failed' };
    tests.set(name, test);
    return test;
  };
  let running: TestResult | undefined;
  let awaitsDocstring = false;
  for (const line of lines) {
    if (awaitsDocstring && line.includes(' ...')) running?.names.push(...docstringsIn(line));
    // A docstring may open with words that look like a test's name.
    const start: RegExpMatchArray | undefined = [...line.matchAll(unittestStart)].findLast(
      ({ index }) => index > 0 || !awaitsDocstring,
    );
    if (start) running = testNamed(start[1], start[2]);
    awaitsDocstring = start !== undefined && line.endsWith(start[0]);
    const status = statuses[unittestEnd.exec(line)?.[1] ?? ''];
    if (running && status) {
      running.status = status;
      running = undefined;
    }
    const failure = unittestFailure.exec(line);
    if (failure) testNamed(failure[1], failure[2]).status = 'failed';
  }
  return [...tests.values()];
}

/** A docstring may itself hold the three dots that end it. */
function docstringsIn(line: string): string[] {
  return [...line.matchAll(/ \.\.\./g)].map(({ index }) => line.slice(0, index));
}
