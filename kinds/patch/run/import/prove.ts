/** Runs a commit's tests with its fix and without, exactly as grading will, and derives the case's lists. */
import { formatMs, listOf, oneLine } from '../../../../domain/report/text.js';
import type { HiddenTests } from '../../schema/case.js';
import { logOf } from '../grade/journal-log.js';
import { testFinder } from '../grade/results/test-ids.js';
import type { TestRun } from '../grade/results/test-result.js';
import { verdictOf } from '../grade/results/verdict.js';
import { deadlineAfter, runTests } from '../grade/run-tests.js';
import type { Diff, Submission } from '../grade/submission.js';
import type { LeftOut, TestLists } from './job.js';

const longestMs = 15 * 60_000;
/** The bug may be that the code hangs, so without the fix the tests get the time that grading gives a patch. */
const baseLimit = { leastMs: 60_000, timesTheFix: 10 };
const passesWithoutFix: LeftOut = { reason: 'passes_without_fix', detail: 'Its tests pass without the fix' };
const noPatch: Diff = { bytes: Buffer.alloc(0), files: [] };

export async function prove(
  submission: Submission,
  test: HiddenTests,
  times: number,
): Promise<(TestLists & { symptom: string }) | LeftOut> {
  const withFix: TestRun[] = [];
  const without: TestRun[] = [];
  const execute = async (runs: TestRun[], patch: Diff, limitMs: number) => {
    const side = runs === withFix ? 'with' : 'without';
    submission.context.progress(`running the tests ${side} the fix, run ${runs.length + 1}`);
    const execution = await runTests(submission, test, patch, deadlineAfter(limitMs));
    runs.push(execution.run);
    return execution;
  };
  const runFixed = () => execute(withFix, submission.reference, longestMs);

  // Most commits that give no case pass without their fix, which this one run shows.
  let before = await execute(without, noPatch, baseLimit.leastMs);
  if (isClean(before.run)) return passesWithoutFix;
  const { run: first } = await runFixed();
  const unusable = whyNoTestRan(first);
  if (unusable) return { reason: 'tests_do_not_run', detail: unusable };
  const limitMs = Math.max(baseLimit.leastMs, first.ms * baseLimit.timesTheFix);
  const runBase = () => execute(without, noPatch, limitMs);
  if (before.run.exitCode === null && limitMs > baseLimit.leastMs) {
    // These tests are slow even with the fix, so running out of time did not show a hang.
    without.pop();
    before = await runBase();
  }
  const symptom = logOf(before).text;

  // Repeats can only take tests out of failToPass, so a commit that has none left gets no more of them.
  let lists = deriveLists(withFix, without);
  // One flaky test suggests others that have been lucky so far, so it doubles the runs.
  for (let done = 2; !('reason' in lists) && done < times * (lists.flaky.length > 0 ? 2 : 1); done++) {
    await (done % 2 === 0 ? runFixed() : runBase());
    lists = deriveLists(withFix, without);
  }
  if ('reason' in lists) return lists;
  const { failToPass, passToPass, flaky } = lists;
  return (
    (flaky.length === 0 ? brokenByFix(withFix, without) : undefined) ??
    misgraded({ ...test, failToPass, passToPass }, withFix, without) ?? { ...lists, symptom }
  );
}

function whyNoTestRan({ exitCode, results, complaint, ms }: TestRun): string | undefined {
  if (exitCode === null) return `With the fix, the test command did not end within ${formatMs(ms)}`;
  if (exitCode === 0 || results.some(({ status }) => status === 'passed')) return undefined;
  const failure = results.find(({ message }) => message)?.message;
  return `With the fix, no test passed, and the command exited with ${exitCode}: ${oneLine(complaint || (failure ?? ''), 200)}`;
}

/** The fullest name of each test that any of the runs reports. */
function idsIn(runs: TestRun[]): string[] {
  const tests = runs.flatMap(({ results }) => results.filter(({ isGroup, unnamed }) => !isGroup && !unnamed));
  return [...new Set(tests.flatMap(({ names }) => names[0]?.trim() || []))];
}

/** In how many of the runs an id has the status. It is looked up as grading will look it up. */
function tally(
  runs: TestRun[],
): (id: string, status: 'passed' | 'failed') => 'always' | 'sometimes' | 'never' {
  const finders = runs.map(({ results }) => testFinder(results));
  return (id, status) => {
    const count = finders.filter((find) => {
      const found = find(id).map((result) => result.status);
      return status === 'failed'
        ? found.includes(status)
        : found.length > 0 && found.every((each) => each === status);
    }).length;
    return count === runs.length ? 'always' : count === 0 ? 'never' : 'sometimes';
  };
}

const shown = (ids: string[]) =>
  listOf(
    ids.map((id) => oneLine(id, 120)),
    3,
  );
const isClean = ({ exitCode, results }: TestRun) =>
  exitCode === 0 && !results.some(({ status }) => status === 'failed');

function deriveLists(withFix: TestRun[], without: TestRun[]): TestLists | LeftOut {
  const ids = idsIn(withFix);
  const [after, before] = [tally(withFix), tally(without)];
  const flaky = ids.filter((id) => [after(id, 'passed'), before(id, 'passed')].includes('sometimes'));
  const passing = ids.filter((id) => after(id, 'passed') === 'always');
  const failToPass = passing.filter((id) => before(id, 'passed') === 'never');
  const passToPass = passing.filter((id) => before(id, 'passed') === 'always');
  const failing = ids.filter((id) => after(id, 'failed') === 'always');

  if (!without.some(isClean)) {
    if (failToPass.length > 0) return { failToPass, passToPass, flaky };
    if (ids.length === 0 && withFix.every(isClean)) return { flaky };
  }
  if (flaky.length > 0) return { reason: 'flaky', detail: `Results change from run to run: ${shown(flaky)}` };
  if (failing.length > 0) {
    return {
      reason: 'fails_with_fix',
      detail: `No test starts to pass, and with the fix these fail: ${shown(failing)}`,
    };
  }
  if (without.every(isClean)) return passesWithoutFix;
  const broken = withFix.find((run) => !isClean(run));
  return broken && !withFix.some(isClean)
    ? {
        reason: 'fails_with_fix',
        detail: `With the fix, the command exits with ${broken.exitCode}: ${broken.complaint}`,
      }
    : { reason: 'flaky', detail: "The command's exit status does not follow from its tests' results" };
}

function brokenByFix(withFix: TestRun[], without: TestRun[]): LeftOut | undefined {
  const [after, before] = [tally(withFix), tally(without)];
  const broken = idsIn(withFix).filter(
    (id) => before(id, 'passed') === 'always' && after(id, 'failed') === 'always',
  );
  return broken.length > 0
    ? { reason: 'fails_with_fix', detail: `The fix breaks ${shown(broken)}` }
    : undefined;
}

/** The last word is grading's own: every run with the fix must pass by these lists, and every other must fail. */
function misgraded(test: HiddenTests, withFix: TestRun[], without: TestRun[]): LeftOut | undefined {
  const verdicts = (runs: TestRun[]) => runs.map((run) => verdictOf(test, run, withFix[0]));
  const failed = verdicts(withFix).find(({ passed }) => !passed);
  if (failed) return { reason: 'flaky', detail: `In one run with the fix, ${failed.reason}` };
  return verdicts(without).some(({ passed }) => passed)
    ? { reason: 'passes_without_fix', detail: 'Its tests would be graded as passing without the fix' }
    : undefined;
}
