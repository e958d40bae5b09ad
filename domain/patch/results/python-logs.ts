/** What Python's runners print. SWE-bench took its test ids from these lines, so they are names here too. */
import { endings, type TestResult, type TestStatus } from './test-result.js';

const statuses: Record<string, TestStatus> = {
  PASSED: 'passed',
  XPASS: 'passed',
  // SWE-bench lists tests that are expected to fail among those that must go on passing.
  XFAIL: 'passed',
  FAILED: 'failed',
  ERROR: 'failed',
  SKIPPED: 'skipped',
  ok: 'passed',
  OK: 'passed',
  FAIL: 'failed',
  skipped: 'skipped',
  'expected failure': 'skipped',
  'unexpected success': 'failed',
  F: 'failed',
  E: 'failed',
};

const pytestWord = '(?<word>PASSED|XPASS|XFAIL|FAILED|ERROR|SKIPPED)';
const nodeId = '(?<id>[^\\s:]+::[^\\s[]+(?:\\[.*?\\])?)';
const pytestSummary = new RegExp(`^${pytestWord} ${nodeId}(?: |$)`);
const pytestProgress = new RegExp(`^${nodeId} ${pytestWord}(?: |$)`);

/** `pytest -rA` and `pytest -v`. */
export function readPytestLog(lines: readonly string[]): TestResult[] {
  return lines.flatMap((line) => {
    const { id, word = '' } = (pytestSummary.exec(line) ?? pytestProgress.exec(line))?.groups ?? {};
    const status = statuses[word];
    if (!id || !status) return [];
    return [{ names: [...endings(id.split('::'), '::'), asSweBenchLists(id)], status }];
  });
}

/** For some repositories it keeps only the last part of a path, and matplotlib's buttons are numbers. */
function asSweBenchLists(id: string): string {
  return id
    .replace(/\[\/(?!\/)[^*]*\/(?=[^*]*$)/, '[/')
    .replaceAll('MouseButton.LEFT', '1')
    .replaceAll('MouseButton.RIGHT', '3');
}

/** sympy's `bin/test --verbose`. Its other marks, such as s and f, are skips and expected failures. */
export function readSympyLog(lines: readonly string[]): TestResult[] {
  let file = '';
  return lines.flatMap((line) => {
    file = /^(\S+\.py) ?\[\d+\]/.exec(line)?.[1] ?? file;
    const [, name, mark = ''] = /^(test_\w+) (?:.* )?(ok|[FEsfXwTK])(?: +\[(?:OK|FAIL)\])?$/.exec(line) ?? [];
    return file && name ? [{ names: [`${file}::${name}`, name], status: statuses[mark] ?? 'skipped' }] : [];
  });
}

const unittestStart = /(?:^|\.\.\. ?)(\w+) \(([\w.]+\.[\w.]+)\)(?= \.\.\.|$)/g;
const unittestEnd =
  /(?:^|\.\.\. +)(ok|OK|FAIL|ERROR|skipped|expected failure|unexpected success)(?: ['"].*)?$/;
const unittestFailure = /^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)/;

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
    const start = [...line.matchAll(unittestStart)].at(-1);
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
