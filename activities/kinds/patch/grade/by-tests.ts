import { Fault } from '../../../../domain/orchestration/faults.js';
import type { HiddenTests } from '../../../../domain/patch/case.js';
import type { TestFindings } from '../../../../domain/patch/findings.js';
import type { TestRun } from '../../../../domain/patch/results/test-result.js';
import { verdictOf } from '../../../../domain/patch/results/verdict.js';
import { listOf, oneLine } from '../../../../domain/report/text.js';
import type { Grade } from '../../../../domain/runs/result.js';
import { toMs } from '../../../../domain/suite/fields.js';
import { controlRun, longestTestsMs } from './control-run.js';
import { journalLog } from './journal-log.js';
import { type Deadline, deadlineAfter, runTests } from './run-tests.js';
import type { Submission } from './submission.js';

const shortestLimitMs = 60_000;
const timesTheControl = 10;

export async function byTests(
  submission: Submission,
  test: HiddenTests,
): Promise<Grade & { tests: TestFindings }> {
  const { task, agent, context } = submission;
  let control: Promise<TestRun> | undefined;
  const getControl = () => {
    control ??= controlRun(submission, test);
    return control;
  };
  const deadline =
    test.timeout === undefined ? relativeDeadline(getControl) : deadlineAfter(toMs(test.timeout));
  try {
    context.progress('running the hidden tests');
    const execution = await runTests(submission, test, agent, deadline);
    await journalLog('hidden tests', execution, context);
    const { run, setAside } = execution;
    const alone = verdictOf(test, run);
    const asksControl = alone.doubtful && (task.reference !== undefined || !alone.passed);
    // Tests that this patch passes do work, whatever is wrong with the reference.
    const excuse = (error: unknown) => {
      if (!(alone.passed && error instanceof Fault && error.kind === 'permanent')) throw error;
      return undefined;
    };
    const reference = asksControl ? await getControl().catch(excuse) : undefined;
    const {
      passed,
      reason,
      doubtful: _,
      ...counts
    } = verdictOf(test, run, task.reference ? reference : undefined);
    const shown = setAside.slice(0, 20).map((path) => oneLine(path, 200));
    if (shown.length > 0) {
      const text = `Changes to tests and their runner were set aside: ${listOf(shown, 20)}`;
      await context.journal.append({ type: 'note', text });
    }
    return { outcome: passed ? 'pass' : 'fail', reason, tests: { ...counts, setAside: shown } };
  } finally {
    // One that only the deadline asked for must not outlive the grade.
    await control?.catch(() => undefined);
    context.progress(undefined);
  }
}

/** Tests that end within the shortest limit, as most do, cost no control run. */
function relativeDeadline(getControl: () => Promise<TestRun>): Deadline {
  return async (ended) => {
    const started = performance.now();
    await deadlineAfter(shortestLimitMs)(ended);
    // A control that fails ends the tests too. The verdict then asks for it, and meets its fault.
    const { exitCode, ms } = await getControl();
    const limit = exitCode === null ? longestTestsMs : ms * timesTheControl;
    await deadlineAfter(Math.max(started + limit - performance.now(), 0))(ended);
  };
}
