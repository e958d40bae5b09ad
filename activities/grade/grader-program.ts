import { withTimeLimit } from '../../adapters/programs/time-limit.js';
import { openSandboxProvider } from '../../adapters/sandbox/open-sandbox.js';
import type { Exit, Sandbox, SandboxProvider } from '../../adapters/sandbox/sandbox.js';
import { scratchOf, withScratch } from '../../adapters/sandbox/scratch.js';
import { agentOf } from '../../domain/agents/agents.js';
import { jsonOf } from '../../domain/json.js';
import { type Case, kindNamed } from '../../domain/kinds.js';
import { oneLine } from '../../domain/report/text.js';
import { type GraderInput, type GraderOutput, graderOutput } from '../../domain/runs/grader-messages.js';
import type { Grade } from '../../domain/runs/result.js';
import type { Scores } from '../../domain/runs/scores.js';
import { toMs } from '../../domain/suite/fields.js';
import type { Grader } from '../../domain/suite/grader.js';
import { survivingEvents } from '../../domain/trace/events.js';
import type { GradeContext } from '../context.js';
import { placeCommand } from '../frozen-command.js';
import { journalOutput } from '../journal-output.js';

const maxOutputBytes = 256_000;

/** `problem` says why the grader gave nothing that can be used. */
export type GraderResult = GraderOutput & { problem?: string };

/** `startSandbox` gives a fresh one with the workspace that the agent left, so no grader sees another's changes. */
export async function runGrader(
  grader: Grader,
  testCase: Case,
  startSandbox: () => Promise<Sandbox>,
  context: GradeContext,
): Promise<GraderResult> {
  const { journal, services, signal } = context;
  const { env, mounts = [], timeout = '1m' } = grader;
  const stdin = JSON.stringify(inputOf(testCase, context));
  const exit = await withScratch(scratchOf(services), async (folder) => {
    const isUnconfined = (await gradersProvider(context)).name === 'none';
    const placed = await placeCommand({ ...grader, mounts }, folder, context, isUnconfined);
    const sandbox = await startSandbox();
    return withTimeLimit(toMs(timeout), signal, (limited) =>
      sandbox.exec({ ...placed, env, stdin, signal: limited, maxOutputBytes, endsItsProcesses: true }),
    ).finally(() => sandbox.stop());
  });
  signal.throwIfAborted();
  const source = graderName(grader);
  await journalOutput(journal, source, exit);
  const result = resultOf(exit, timeout);
  return typeof result === 'string' ? { problem: `the ${source} ${result}` } : result;
}

/** The work of an agent that calls no model can be graded where the default sandbox does not work. */
export function gradersProvider({ suite, services, variant }: GradeContext): Promise<SandboxProvider> {
  return openSandboxProvider(suite.sandbox, services, { trusted: Boolean(agentOf(variant).modelFree) });
}

export function graderName({ command }: Grader): string {
  return `grader ${oneLine(command.join(' '), 60)}`;
}

function inputOf(testCase: Case, { ending, journal }: GradeContext): GraderInput {
  const events = survivingEvents(journal.events);
  return {
    case: { ...testCase, prompt: kindNamed(testCase.kind).schema.describe(testCase).task },
    answer: ending.answer,
    trace: events.slice(0, events.findLastIndex(({ type }) => type === 'finished') + 1),
  };
}

/** Text says what went wrong. The verdict may follow other lines, since graders run tools that print. */
function resultOf({ code, killed, stdout, stderr }: Exit, timeout: string): GraderOutput | string {
  if (killed) return `was stopped after ${timeout}`;
  const lastLine = (text: string): string => text.trim().split('\n').at(-1) ?? '';
  if (code !== 0) return `exited with ${code}: ${oneLine(lastLine(stderr.trim() || stdout), 200)}`;
  const parsed = graderOutput.safeParse(jsonOf(stdout) ?? jsonOf(lastLine(stdout)));
  if (parsed.success && (parsed.data.pass !== undefined || parsed.data.scores)) return parsed.data;
  const [issue] = parsed.error?.issues ?? [];
  if (issue?.path.length) return `printed a wrong ${issue.path.join('.')}: ${issue.message}`;
  return `printed no JSON object with "pass" or "scores": ${oneLine(stdout, 200) || '(nothing)'}`;
}

/**
 * Adds graders' scores to a grade. A grader that gave nothing leaves the attempt unscored even if it has failed
 * otherwise: to count the failures and not the passes would lower the rate.
 */
export function withScores(grade: Grade, results: GraderResult[]): Grade {
  const named = [grade, ...results].flatMap(({ scores = {} }) => Object.entries(scores));
  const [repeated] = named.find(([name], at) => named.findIndex(([other]) => other === name) < at) ?? [];
  const problem =
    results.find((result) => result.problem)?.problem ??
    (repeated && `two graders gave a score named "${repeated}"`);
  if (problem) return { outcome: 'unscored', reason: problem, findings: grade.findings };
  const scores: Scores = Object.fromEntries(named);
  return named.length > 0 ? { ...grade, scores } : grade;
}
