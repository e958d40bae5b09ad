import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { GradeContext } from '../../../activities/context.js';
import {
  type GraderResult,
  graderName,
  runGrader,
  withScores,
} from '../../../activities/grade/grader-program.js';
import { oneLine } from '../../../domain/report/text.js';
import type { Grade } from '../../../domain/runs/result.js';
import { judgesOf } from '../../../domain/suite/suite.js';
import type { Check, TaskCase, TaskEvidence, TaskFindings } from '../schema/case.js';
import { match, type Verdict } from './match.js';
import { restoreWorkspace } from './workspace.js';

const judgement = z.object({ reason: z.string(), meets: z.boolean() });
/** Some 30,000 tokens. A longer answer could fill the judge's context, which would take the attempt out of the rate. */
const mostJudgedCharacters = 120_000;

/** Judges go last, and are not paid once a check has failed. */
export async function gradeTask(
  task: TaskCase,
  evidence: TaskEvidence,
  context: GradeContext,
): Promise<Grade> {
  const { answer } = context.ending;
  const verdicts = new Map<Check, Verdict>();
  const results: GraderResult[] = [];
  for (const check of task.checks) {
    if (check.type === 'command') {
      const result = await runGrader(
        check.grader,
        task,
        () => restoreWorkspace(task, evidence, context),
        context,
      );
      if (result.pass === undefined) result.problem ??= `the ${graderName(check.grader)} printed no "pass"`;
      results.push(result);
      verdicts.set(check, { holds: result.pass, detail: result.problem ?? result.reason ?? undefined });
    } else if (check.type !== 'judge') verdicts.set(check, await match(check, answer));
  }
  for (const check of task.checks) {
    const isOpen = [...verdicts.values()].every(({ holds }) => holds);
    if (check.type === 'judge' && isOpen) verdicts.set(check, await judge(check.criterion, task, context));
  }
  const checks = task.checks.map((check) => {
    const { holds, detail } = verdicts.get(check) ?? {};
    return { check: describeCheck(check), holds, detail: detail && oneLine(detail, 500) };
  });
  const findings = { kind: 'task' as const, answer: oneLine(answer, 200), checks };
  return withScores({ ...outcomeOf(checks), findings }, results);
}

function outcomeOf(checks: TaskFindings['checks']): Pick<Grade, 'outcome' | 'reason'> {
  const failed = checks.find(({ holds }) => holds === false);
  if (failed)
    return {
      outcome: 'fail',
      reason: [`not met: ${failed.check}`, failed.detail].filter(Boolean).join('; '),
    };
  const open = checks.find(({ holds, detail }) => holds === undefined && detail);
  if (open?.detail) return { outcome: 'unscored', reason: open.detail };
  return { outcome: 'pass', reason: checks.length > 1 ? 'every check holds' : `met: ${checks[0]?.check}` };
}

function describeCheck(check: Check): string {
  if (check.type === 'command') return graderName(check.grader);
  if (check.type === 'judge') return `judge ${oneLine(check.criterion, 100)}`;
  if (check.type === 'json') return `json ${oneLine(JSON.stringify(check.schema), 100)}`;
  if (check.type === 'number')
    return `number ${check.expected}${check.tolerance ? ` ± ${check.tolerance}` : ''}`;
  return `${check.type} "${oneLine(check.expected, 100)}"`;
}

/** With several judges, the criterion needs more than half of those that gave a verdict. */
async function judge(
  criterion: string,
  { prompt: task, reference }: TaskCase,
  { suite, ending, askJudge }: GradeContext,
): Promise<Verdict> {
  const models = judgesOf(suite);
  if (models.length === 0) return { detail: 'the check needs a judge' };
  const system = await readFile(new URL('prompts/judge.txt', import.meta.url), 'utf8');
  const prompt = JSON.stringify({ task, criterion, reference, answer: abridged(ending.answer) }, null, 2);
  const given: z.infer<typeof judgement>[] = [];
  for (const model of models) {
    const reply = await askJudge({ model, purpose: 'check', system, prompt, schema: judgement });
    if (reply) given.push(reply);
  }
  if (given.length === 0) return { detail: 'no judge gave a valid verdict' };
  const holds = given.filter(({ meets }) => meets).length > given.length / 2;
  return { holds, detail: given.find(({ meets }) => meets === holds)?.reason };
}

function abridged(answer: string): string {
  const [half, cut] = [mostJudgedCharacters / 2, answer.length - mostJudgedCharacters];
  return cut > 0
    ? `${answer.slice(0, half)}\n[${cut} characters are not shown]\n${answer.slice(-half)}`
    : answer;
}
