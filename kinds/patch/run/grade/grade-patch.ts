import type { GradeContext } from '../../../../activities/context.js';
import type { Grade } from '../../../../domain/runs/result.js';
import { judgesOf } from '../../../../domain/suite/suite.js';
import type { PatchCase } from '../../schema/case.js';
import { touchedPaths } from '../../schema/diff.js';
import type { PatchEvidence } from '../../schema/evidence.js';
import type { Score, TestFindings } from '../../schema/findings.js';
import { type Dimension, ownDimensionsOf } from '../../schema/settings.js';
import { againstReference } from './against-reference.js';
import { askOwnDimensions } from './ask-judges.js';
import { byTests } from './by-tests.js';
import { controlRun, requireSoundCase } from './control-run.js';
import { causeOf } from './funnel.js';
import { loadSubmission, type Submission } from './submission.js';

const defaultMarks: Record<Dimension, number> = {
  files: 3,
  location: 3,
  mechanism: 3,
  tests: 0,
  completeness: 3,
};

/** Tests decide where a case has them, and otherwise the rubric. They run first: a fault in them then costs no judge call. */
export async function gradePatch(
  testCase: PatchCase,
  evidence: PatchEvidence,
  context: GradeContext,
): Promise<Grade> {
  const submission = await loadSubmission(testCase, evidence, context);
  const decided = await withoutJudges(submission, evidence);
  const compared = await againstReference(submission);
  const ownRubric = await askOwnDimensions(submission);
  const { outcome, reason } = decided ?? withoutTests(submission, { ...compared.rubric, ...ownRubric });
  return {
    outcome,
    reason,
    scores:
      ownRubric && Object.fromEntries(Object.entries(ownRubric).map(([name, { level }]) => [name, level])),
    findings: {
      kind: 'patch',
      changed: touchedPaths(submission.agent.files).slice(0, 50),
      tests: decided?.tests,
      ...compared,
      ownRubric,
      cause: outcome === 'fail' && evidence.rejected === undefined ? causeOf(compared.funnel) : undefined,
    },
  };
}

async function withoutJudges(
  submission: Submission,
  { rejected }: PatchEvidence,
): Promise<(Grade & { tests?: TestFindings }) | undefined> {
  const { test } = submission.testCase;
  if (rejected === undefined) return test && byTests(submission, test);
  if (test) await requireSoundCase(submission, test, await controlRun(submission, test));
  return { outcome: 'fail', reason: rejected };
}

function withoutTests({ testCase, context: { suite } }: Submission, rubric: Record<string, Score>): Grade {
  const unscored = (reason: string): Grade => ({ outcome: 'unscored', reason });
  if (testCase.reference === undefined) return unscored('the case has neither tests nor a reference');
  if (judgesOf(suite).length === 0) return unscored('the case has no tests, and the suite has no judge');
  const own = ownDimensionsOf(suite).flatMap(({ name, passMark }) => (passMark ? [[name, passMark]] : []));
  return (
    byRubric(rubric, { ...defaultMarks, ...suite.passMarks, ...Object.fromEntries(own) }) ??
    unscored('no judge gave valid scores')
  );
}

/** The outcome of a case with no tests. Undefined when a dimension has no score. */
function byRubric(rubric: Record<string, Score>, marks: Record<string, number>): Grade | undefined {
  const short: string[] = [];
  for (const [name, mark] of Object.entries(marks)) {
    const score = rubric[name];
    if (!score) return undefined;
    if (score.level < mark) short.push(`${name} is ${score.level} and needs ${mark}`);
  }
  return short.length > 0
    ? { outcome: 'fail', reason: short.join(', ') }
    : { outcome: 'pass', reason: 'every dimension of the rubric reaches its mark' };
}
