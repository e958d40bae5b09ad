/**
 * Whether a run of the hidden tests passes. There is one rule, whatever the runner: a listed test may do
 * no worse with the patch than it does in the control run, which has the reference applied.
 */
import { groupBy } from '../../../../../domain/report/group.js';
import { formatMs, listOf, oneLine, plural } from '../../../../../domain/report/text.js';
import type { HiddenTests } from '../../../schema/case.js';
import type { TestFindings, TestProblem } from '../../../schema/findings.js';
import { nearestIds, testFinder } from './test-ids.js';
import { isWorse, type TestResult, type TestRun, type TestStatus } from './test-result.js';

export interface Verdict extends Omit<TestFindings, 'setAside'> {
  passed: boolean;
  reason: string;
  /** The control run could change the verdict, or show that the fault is the case's. Every failure is doubtful. */
  doubtful: boolean;
}

export interface Control extends TestRun {
  /** The case has no reference, so this ran on the base, which says nothing of the `failToPass` tests. */
  onBase?: boolean;
}

type Shortfall = Exclude<TestStatus, 'passed'> | 'missing';
type Problem = Omit<TestProblem, 'status'> & { status: Shortfall };

const noLists = { failToPass: { good: 0, of: 0 }, passToPass: { good: 0, of: 0 }, problems: [] };
const verbs: Record<Shortfall, string> = {
  failed: 'fails',
  skipped: 'is skipped',
  xfailed: 'ends as an expected failure',
  missing: 'did not run',
};

function listedIds({ failToPass = [], passToPass = [] }: HiddenTests): string[] {
  return [...failToPass, ...passToPass];
}

export function verdictOf(test: HiddenTests, run: TestRun, control?: Control): Verdict {
  if (run.exitCode === null) {
    const reason = `the tests hang: ended after ${formatMs(run.ms)}`;
    return { ...noLists, passed: false, doubtful: true, reason };
  }
  if (listedIds(test).length > 0) return byLists(test, run, control);
  return byExitStatus(run, control?.onBase ? undefined : control);
}

/** Each id's results. `pytest -rA` counts a file's skips without naming them, so ids that they can account for are skipped. */
function resultsById(ids: string[], { results }: TestRun): (id: string) => TestResult[] {
  const find = testFinder(results);
  const found = new Map(ids.map((id) => [id, find(id)]));
  const absent = [...found.keys()].filter((id) => found.get(id)?.length === 0);
  const skips = results.filter(({ unnamed }) => unnamed);
  for (const [file, inFile] of groupBy(absent, (id) => (id.includes('::') ? id.replace(/::.*/s, '') : ''))) {
    const own = skips.filter(({ names: [name = ''] }) => file === '' || `/${name}`.endsWith(`/${file}`));
    const count = own.reduce((sum, { unnamed = 0 }) => sum + unnamed, 0);
    // A module that skips itself counts as one skip, however many tests it has.
    const isWholeFile = file !== '' && !results.some(({ names: [name] }) => name?.startsWith(`${file}::`));
    if (count < (isWholeFile ? 1 : inFile.length)) continue;
    for (const id of inFile) found.set(id, [{ names: [id], status: 'skipped' }]);
  }
  return (id) => found.get(id) ?? [];
}

function byLists(test: HiddenTests, run: TestRun, control?: Control): Verdict {
  const ids = listedIds(test);
  const inRun = resultsById(ids, run);
  const inControl = control && resultsById(ids, control);
  const leftOut = new Set(control && brokenIds(test, 'passToPass', control));
  const check = (list: TestProblem['list']) => {
    const isTarget = list === 'failToPass';
    const counted = (test[list] ?? []).filter((id) => isTarget || !leftOut.has(id));
    const problems = counted.flatMap((id): Problem[] => {
      const expected = isTarget && control?.onBase ? [] : (inControl?.(id) ?? []);
      const status = shortfall(inRun(id), expected, isTarget ? 'passed' : 'skipped');
      return status ? [{ id, list, status }] : [];
    });
    return { problems, count: { good: counted.length - problems.length, of: counted.length } };
  };
  const [targets, guards] = [check('failToPass'), check('passToPass')];
  const problems = [...targets.problems, ...guards.problems];
  // An id may stand for several tests, one of which can vanish with a file that does not load, or in an unnamed skip.
  const isClean =
    run.exitCode === 0 &&
    !run.results.some(({ unnamed }) => unnamed) &&
    ids.every((id) => inRun(id).every(({ status }) => status === 'passed'));
  return {
    passed: problems.length === 0,
    reason: describe(problems, targets.count.of + guards.count.of, run),
    doubtful: problems.length > 0 || !isClean,
    failToPass: targets.count,
    passToPass: guards.count,
    problems: problems
      .slice(0, 20)
      .map(({ status, ...rest }) => ({ ...rest, status: status === 'xfailed' ? 'skipped' : status })),
  };
}

/**
 * An id may stand for several tests: a bare name in two files, or one cut off in its parameters. The
 * list's author saw one of them pass, so those that do not pass in the control run are not meant.
 * With no control result to go by, `least` is the worst status that will do.
 */
function shortfall(found: TestResult[], expected: TestResult[], least: TestStatus): Shortfall | undefined {
  if (found.length === 0) return 'missing';
  const meant = new Set(having('passed', expected).map(nameOf));
  if (meant.size > 0) {
    const [before, after] = [groupBy(expected, nameOf), groupBy(found, nameOf)];
    const status = [...meant].map((name) => decline(before.get(name), after.get(name))).find(Boolean);
    // Some runners put an address or a time in a parameter's name, which then differs from run to run.
    if (status === 'missing') return decline(expected, found);
    return status;
  }
  // SWE-bench lists tests that are expected to fail with the reference among those that it fixes.
  const floor = least === 'passed' && having('xfailed', expected).length > 0 ? 'xfailed' : least;
  return (['failed', 'skipped', 'xfailed'] as const).find(
    (status) => isWorse(status, floor) && having(status, found).length > 0,
  );
}

function nameOf({ names }: TestResult): string {
  return names[0] ?? '';
}

function having(status: TestStatus, results: TestResult[]): TestResult[] {
  return results.filter((result) => result.status === status);
}

/** Counted, since a name can recur: in node:test's different files, or where a test passes and its teardown fails. */
function decline(before: TestResult[] = [], after: TestResult[] = []): Shortfall | undefined {
  const more = (status: TestStatus) => having(status, after).length - having(status, before).length;
  if (more('failed') > 0) return 'failed';
  if (more('passed') >= 0) return undefined;
  return (['skipped', 'xfailed'] as const).find((status) => more(status) > 0) ?? 'missing';
}

function describe(problems: Problem[], listed: number, run: TestRun): string {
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
  const verdict = (passed: boolean, reason: string) => ({ ...noLists, passed, doubtful: true, reason });
  if (run.exitCode !== 0) return verdict(false, `the test command exited with ${run.exitCode}`);
  const byName = ({ results }: TestRun) =>
    groupBy(
      results.filter(({ isGroup }) => !isGroup),
      nameOf,
    );
  const unnamedSkips = ({ results }: TestRun) => results.reduce((sum, { unnamed = 0 }) => sum + unnamed, 0);
  const after = byName(run);
  const expected = [...(reference ? byName(reference) : [])].filter(
    ([, results]) => having('passed', results).length > 0,
  );
  // With no list, a test that is merely absent may be one that only the reference has, such as a doctest.
  const absence = reference && unnamedSkips(run) > unnamedSkips(reference) ? 'skipped' : undefined;
  for (const [name, before] of expected) {
    const found = decline(before, after.get(name));
    const status = found === 'missing' ? absence : found;
    if (status) return verdict(false, `${name} ${verbs[status]}, and passes with the reference`);
  }
  if (expected.length > 0 && !expected.some(([name]) => after.has(name))) {
    return verdict(false, 'the test command exited with 0 without running the tests');
  }
  return verdict(true, 'the test command exited with 0');
}

/** The ids of a list that the control run shows to be of no use in judging a patch. */
function brokenIds(test: HiddenTests, list: TestProblem['list'], control: Control): string[] {
  const inControl = resultsById(listedIds(test), control);
  const useless: TestStatus[] = list === 'failToPass' ? ['failed', 'skipped'] : ['failed'];
  return (test[list] ?? []).filter((id) => {
    const found = inControl(id);
    // On the base, the hidden tests may not even build.
    if (control.onBase && (list === 'failToPass' || found.length === 0)) return false;
    return found.every(({ status }) => useless.includes(status));
  });
}

/** What is wrong with the first few of a list's tests in the control run, if anything. */
export function brokenTests(
  test: HiddenTests,
  list: TestProblem['list'],
  control: Control,
): string | undefined {
  const ids = brokenIds(test, list, control);
  const inControl = resultsById(listedIds(test), control);
  const shown = ids.slice(0, 3).map((id) => {
    const [result] = inControl(id);
    const start = `${oneLine(id, 200)} (${list})`;
    if (result?.status === 'skipped') return `${start} is skipped`;
    if (result) return `${start} fails${result.message ? ` (${oneLine(result.message, 100)})` : ''}`;
    const nearest = nearestIds(id, control.results).map((name) => `"${oneLine(name, 200)}"`);
    return `${start} matches no test${nearest.length > 0 ? ` (nearest: ${listOf(nearest, 3)})` : ''}`;
  });
  const more = ids.length > shown.length ? [`and ${plural(ids.length - shown.length, 'more test')}`] : [];
  return [...shown, ...more].join('; ') || undefined;
}

/** Why the reference does not pass its own case, which no patch can then be blamed for failing. */
export function whyReferenceFails(test: HiddenTests, control: Control): string | undefined {
  const ids = listedIds(test);
  // Broken guards are left out of the grade. Where they are all that is listed, any patch would then pass.
  const isAllLeftOut = brokenIds(test, 'passToPass', control).length === ids.length;
  if (ids.length > 0) return brokenTests(test, isAllLeftOut ? 'passToPass' : 'failToPass', control);
  return control.onBase || control.exitCode === 0
    ? undefined
    : `the test command exited with ${control.exitCode}: ${control.complaint}`;
}

/** The shell's statuses for a program that it could not find or start. */
const notStarted = [126, 127];

/** Why a control run shows that the test command itself does not work. */
export function whyUnusable(test: HiddenTests, control: TestRun, hasReference: boolean): string | undefined {
  const exited = `it exited with ${control.exitCode}: ${control.complaint}`;
  // On the base, the bug itself may be why the tests hang or do not build.
  if (!hasReference) return notStarted.includes(control.exitCode ?? 0) ? exited : undefined;
  if (control.exitCode === null) return `it did not end within ${formatMs(control.ms)}`;
  const ids = listedIds(test);
  if (having('passed', control.results).length > 0 || (ids.length === 0 && control.exitCode === 0))
    return undefined;
  const inControl = resultsById(ids, control);
  if (ids.some((id) => inControl(id).length > 0)) return undefined;
  if (control.exitCode !== 0) return exited;
  return 'it reported no test by name. Have it write JUnit XML to {report}, or drop failToPass and passToPass';
}
