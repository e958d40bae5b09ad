import { Fault } from '../../../../domain/orchestration/faults.js';
import { listOf, oneLine } from '../../../../domain/report/text.js';
import type { Grade } from '../../../../domain/runs/result.js';
import { brokenCase } from '../../../../domain/runs/validation.js';
import { toMs } from '../../../../domain/suite/fields.js';
import type { HiddenTests } from '../../schema/case.js';
import type { TestFindings } from '../../schema/findings.js';
import {
  type ControlRecord,
  controlRun,
  longestTestsMs,
  requireSoundCase,
  whyBroken,
} from './control-run.js';
import { logOf } from './journal-log.js';
import type { TestRun } from './results/test-result.js';
import { brokenTests, type Verdict, verdictOf } from './results/verdict.js';
import { type Deadline, deadlineAfter, runTests } from './run-tests.js';
import type { Submission } from './submission.js';

const shortestLimitMs = 60_000;
const timesTheControl = 10;

export async function byTests(
  submission: Submission,
  test: HiddenTests,
): Promise<Grade & { tests: TestFindings }> {
  const { agent, context } = submission;
  let control: Promise<ControlRecord> | undefined;
  const getControl = () => {
    control ??= controlRun(submission, test);
    return control;
  };
  const deadline =
    test.timeout === undefined ? relativeDeadline(getControl) : deadlineAfter(toMs(test.timeout));
  try {
    context.progress('running the hidden tests');
    const execution = await runTests(submission, test, agent, deadline);
    const { run, setAside } = execution;
    const log = logOf(execution);
    await context.journal.append({ type: 'output', source: 'hidden tests', exitCode: run.exitCode, ...log });
    const { passed, reason, doubtful: _, ...counts } = await judge(submission, test, run, getControl);
    const shown = setAside.slice(0, 20).map((path) => oneLine(path, 200));
    if (shown.length > 0) {
      const text = `Changes to tests and their runner were set aside: ${listOf(shown, 20)}`;
      await context.journal.append({ type: 'note', text });
    }
    return { outcome: passed ? 'pass' : 'fail', reason, tests: { ...counts, setAside: shown } };
  } finally {
    // A reference run that was started only to set the deadline must end before the grade does.
    await control?.catch(() => undefined);
    context.progress(undefined);
  }
}

async function judge(
  submission: Submission,
  test: HiddenTests,
  run: TestRun,
  getControl: () => Promise<ControlRecord>,
): Promise<Verdict> {
  const { testCase, context } = submission;
  const alone = verdictOf(test, run);
  const hasGuards = Boolean(test.passToPass?.length);
  if (!alone.doubtful || (alone.passed && testCase.reference === undefined && !hasGuards)) return alone;
  // A patch that passes shows that the tests work, so a broken reference run is then only noted.
  const control = await getControl().catch((error: unknown) => {
    if (!(alone.passed && error instanceof Fault && error.kind === 'permanent')) throw error;
  });
  if (!control || (alone.passed && whyBroken(submission, test, control))) return alone;
  await requireSoundCase(submission, test, control);
  const leftOut = brokenTests(test, 'passToPass', control);
  if (leftOut) {
    const place = control.onBase ? 'on the base' : 'with the reference';
    const text = brokenCase(testCase.id, `Left out of its grade, since ${place} ${leftOut}`);
    await context.journal.append({ type: 'note', text, caveat: true });
  }
  return verdictOf(test, run, control);
}

/** Tests that end within the shortest limit, as most do, do not wait for the control run. */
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
