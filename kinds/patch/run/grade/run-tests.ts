import { setTimeout as sleep } from 'node:timers/promises';
import type { Sandbox } from '../../../../adapters/sandbox/sandbox.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import { oneLine } from '../../../../domain/report/text.js';
import type { HiddenTests } from '../../schema/case.js';
import { isTestFile } from '../../schema/file-roles.js';
import { fillCommand, writesReport } from '../../schema/test-command.js';
import { startWithSetup } from '../start-sandbox.js';
import { runScript } from '../tools/script.js';
import { layOut } from './lay-out.js';
import { readResults } from './results/read-results.js';
import type { TestRun } from './results/test-result.js';
import type { Diff, Submission } from './submission.js';

const maxOutputBytes = 32 * 2 ** 20;
/** Maven and Gradle write a folder of reports. */
const printReports =
  'if [ -d "$1" ]; then find "$1" -type f -name "*.xml" -exec cat {} +; else [ -f "$1" ] && cat "$1"; fi';

export interface Execution {
  run: TestRun;
  log: string;
  cutBytes: number;
  setAside: string[];
}

/** Called as the tests start. It settles when their time is up, and is told if they end first. */
export type Deadline = (ended: AbortSignal) => Promise<void>;

export function deadlineAfter(ms: number): Deadline {
  return (ended) => sleep(ms, undefined, { signal: ended });
}

/** Runs the hidden tests on a patch in a fresh sandbox. */
export async function runTests(
  submission: Submission,
  test: HiddenTests,
  patch: Diff,
  deadline: Deadline,
): Promise<Execution> {
  const { testCase, snapshot, hidden, reference, context } = submission;
  const { sandbox, installed } = await startWithSetup(testCase, snapshot, context);
  try {
    const setAside = await layOut({ sandbox, installed }, submission, test, patch);
    const report = writesReport(test.command) ? await reportPath(sandbox, context.signal) : '';
    const files =
      hidden.files.length > 0 ? hidden.files : reference.files.filter(({ path }) => isTestFile(path));
    const over = new AbortController();
    const end = () => over.abort();
    deadline(over.signal).then(end, end);
    const started = performance.now();
    const { code, stdout, cutBytes } = await sandbox
      .exec({
        argv: ['sh', '-c', `exec 2>&1\n${fillCommand(test.command, files, report)}`],
        env: testCase.environment.env,
        signal: AbortSignal.any([context.signal, over.signal]),
        maxOutputBytes,
      })
      .finally(end);
    const ms = Math.round(performance.now() - started);
    // The code under test may have left a process behind to rewrite the report.
    await sandbox.endProcesses();
    // Where there is a report, nothing that the code under test prints can pose as a result.
    const printed =
      report &&
      (await runScript(sandbox, { text: printReports, args: [report], maxOutputBytes }, context.signal));
    context.signal.throwIfAborted();
    // A test may be named by its file's full path, and with no sandbox each run has a folder of its own.
    const results = readResults((printed ? printed.stdout : stdout).replaceAll(`${sandbox.workdir}/`, ''));
    return {
      run: { exitCode: code, results, complaint: complaintIn(stdout), ms },
      log: stdout,
      cutBytes,
      setAside,
    };
  } finally {
    await sandbox.stop();
  }
}

function complaintIn(log: string): string {
  const lines = log.slice(-4000).trimEnd().split('\n');
  return oneLine(lines.findLast((line) => /error\b.*?: /i.test(line)) ?? lines.at(-1) ?? '', 200);
}

async function reportPath(sandbox: Sandbox, signal: AbortSignal): Promise<string> {
  const { code, stdout, stderr } = await runScript(sandbox, { text: 'mktemp -d', args: [] }, signal);
  signal.throwIfAborted();
  if (code !== 0) throw new Fault('infrastructure', `The sandbox has no room for a test report: ${stderr}`);
  return `${stdout.trim()}/report.xml`;
}
