/** Whether a run of the hidden tests passes, and whether a bad one is the agent's doing. */
import { formatMs, plural } from '../../report/text.js';
import type { HiddenTests } from '../case.js';
import type { TestFindings, TestProblem } from '../findings.js';
import { testFinder } from './test-ids.js';
import type { TestResult, TestRun, TestStatus } from './test-result.js';

export interface Verdict extends Omit<TestFindings, 'setAside'> {
  passed: boolean;
  reason: string;
  /** The same tests run with the reference could change the verdict, or show that the fault is the case's. */
  doubtful: boolean;
}

const noLists = { failToPass: { good: 0, of: 0 }, passToPass: { good: 0, of: 0 }, problems: [] };
const verbs = { failed: 'fails', skipped: 'is skipped', missing: 'did not run' };

function listedIds({ failToPass = [], passToPass = [] }: HiddenTests): string[] {
  return [...failToPass, ...passToPass];
}

export function verdictOf(test: HiddenTests, run: TestRun, reference?: TestRun): Verdict {
  if (run.exitCode === null) {
    return {
      ...noLists,
      passed: false,
      doubtful: true,
      reason: `the tests hang: ended after ${formatMs(run.ms)}`,
    };
  }
  return listedIds(test).length > 0 ? byLists(test, run, reference) : byExitStatus(run, reference);
}

function byLists(test: HiddenTests, run: TestRun, reference?: TestRun): Verdict {
  const find = testFinder(run.results);
  const findInReference = reference && testFinder(reference.results);
  const check = (list: TestProblem['list']) => {
    const ids = test[list] ?? [];
    const problems = ids.flatMap((id) => {
      const status = shortfall(list, find(id), findInReference?.(id));
      return status ? [{ id, list, status }] : [];
    });
    return { problems, count: { good: ids.length - problems.length, of: ids.length } };
  };
  const [targets, guards] = [check('failToPass'), check('passToPass')];
  const problems = [...targets.problems, ...guards.problems];
  const isPlain = ({ id }: TestProblem) => find(id).length === 1 && find(id)[0]?.status === 'failed';
  const skipsGuard = (test.passToPass ?? []).some((id) =>
    find(id).some(({ status }) => status === 'skipped'),
  );
  return {
    passed: problems.length === 0,
    reason: describe(problems, listedIds(test).length, run),
    doubtful: problems.length > 0 ? !problems.some(isPlain) : skipsGuard,
    failToPass: targets.count,
    passToPass: guards.count,
    problems: problems.slice(0, 20),
  };
}

/**
 * An id may stand for several tests: a bare name in two files, or one cut off in its parameters. The
 * list's author saw one of them pass, so those that the reference does not pass are not meant.
 */
function shortfall(
  list: TestProblem['list'],
  found: TestResult[],
  inReference: TestResult[] | undefined,
): TestProblem['status'] | undefined {
  if (found.length === 0) return 'missing';
  if (inReference && passing(inReference).length > 0) {
    const names = new Set(passing(inReference).map(({ names: [name] }) => name));
    return [...names].map((name) => worseThan(inReference, found, name)).find(Boolean);
  }
  if (found.some(({ status }) => status === 'failed')) return 'failed';
  return list === 'failToPass' && found.some(({ status }) => status === 'skipped') ? 'skipped' : undefined;
}

function passing(results: TestResult[]): TestResult[] {
  return results.filter(({ status }) => status === 'passed');
}

/** Counted, since a name can recur: in node:test's different files, or where a test passes and its teardown fails. */
function worseThan(
  reference: TestResult[],
  found: TestResult[],
  name?: string,
): TestProblem['status'] | undefined {
  const count = (results: TestResult[], status: TestStatus) =>
    results.filter((result) => result.names[0] === name && result.status === status).length;
  const more = (status: TestStatus) => count(found, status) - count(reference, status);
  if (more('failed') > 0) return 'failed';
  if (more('passed') >= 0) return undefined;
  return more('skipped') > 0 ? 'skipped' : 'missing';
}

function describe(problems: TestProblem[], listed: number, run: TestRun): string {
  const [first] = problems;
  if (!first) return listed === 1 ? 'the listed test passes' : `all ${listed} listed tests pass`;
  if (problems.length === listed && problems.every(({ status }) => status === 'missing')) {
    return `no listed test ran (exit ${run.exitCode}): ${run.complaint}`;
  }
  const more = problems.length > 1 ? `, and ${plural(problems.length - 1, 'more test')} did not pass` : '';
  return `${first.id} (${first.list}) ${verbs[first.status]}${more}`;
}

/** Where the runner also names its tests, an exit status of 0 earned by skipping them does not pass. */
function byExitStatus(run: TestRun, reference?: TestRun): Verdict {
  const verdict = (passed: boolean, doubtful: boolean, reason: string) => ({
    ...noLists,
    passed,
    doubtful,
    reason,
  });
  if (run.exitCode !== 0) {
    return verdict(false, passing(run.results).length === 0, `the test command exited with ${run.exitCode}`);
  }
  const statuses = new Map(run.results.map(({ names, status }) => [names[0], status]));
  const expected = passing(reference?.results ?? []).flatMap(({ names, isGroup }) =>
    isGroup ? [] : [names[0]],
  );
  const skipped = expected.find((name) => statuses.get(name) === 'skipped');
  if (skipped) return verdict(false, false, `${skipped} is skipped, and passes with the reference`);
  if (expected.length > 0 && !expected.some((name) => statuses.has(name))) {
    return verdict(false, false, 'the test command exited with 0 without running the tests');
  }
  return verdict(true, true, 'the test command exited with 0');
}

/** The shell's statuses for a program that it could not find or start. */
const notStarted = [126, 127];

/** Why a control run shows that the tests cannot tell a right patch from a wrong one. */
export function whyUnusable(
  test: HiddenTests,
  reference: TestRun,
  hasReference: boolean,
): string | undefined {
  const exited = `it exited with ${reference.exitCode}: ${reference.complaint}`;
  // On the base, the bug itself may be why the tests hang or do not build.
  if (!hasReference) return notStarted.includes(reference.exitCode ?? 0) ? exited : undefined;
  if (reference.exitCode === null) return `it did not end within ${formatMs(reference.ms)}`;
  const ids = listedIds(test);
  if (passing(reference.results).length > 0 || (ids.length === 0 && reference.exitCode === 0))
    return undefined;
  const find = testFinder(reference.results);
  if (ids.some((id) => find(id).length > 0)) return undefined;
  if (reference.exitCode !== 0) return exited;
  return 'it reported no test by name. Have it write JUnit XML to {report}, or drop failToPass and passToPass';
}
