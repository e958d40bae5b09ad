import { judgesOf } from '../../../../domain/suite/suite.js';
import { type FileChange, placeNames } from '../../schema/change-map.js';
import type { Rubric, Score } from '../../schema/findings.js';
import {
  type Ballot,
  judgedDimensions,
  judgeReply,
  nothingToJudge,
  tally,
} from '../../schema/rubric/judged.js';
import { ownDimensionsOf } from '../../schema/settings.js';
import { readPrompt } from '../prompts.js';
import type { TestWork } from './habits.js';
import { quoteDiff } from './rubric/quote-diff.js';
import type { Submission } from './submission.js';

/** What code has worked out of the two diffs. */
export interface Facts {
  reference: FileChange[];
  agent: FileChange[];
  testWork: { reference: TestWork; candidate: TestWork };
}

/** Judges see the issue and the diffs, and nothing that tells who made the patch or how it fared. */
export async function askJudges(submission: Submission, facts: Facts): Promise<Rubric> {
  const { testCase, agent, reference, hidden } = submission;
  const made = new Set(placeNames(facts.agent));
  return poll(submission, judgedDimensions, await readPrompt('judge-system'), 'rubric', {
    issue: testCase.issue,
    referencePatch: quoteDiff([...reference.files, ...hidden.files]),
    candidatePatch: quoteDiff(agent.files),
    testWork: facts.testWork,
    referenceChangesWithNoCounterpart: placeNames(facts.reference).filter((name) => !made.has(name)),
  });
}

/** A question of their own, so that adding a dimension cannot move the scores of the others. */
export async function askOwnDimensions(submission: Submission): Promise<Record<string, Score> | undefined> {
  const { testCase, agent, reference, context } = submission;
  const dimensions = ownDimensionsOf(context.suite);
  if (dimensions.length === 0) return undefined;
  const criteria = dimensions.map(({ name, criterion }) => `${name}: ${criterion}`);
  const system = [(await readPrompt('judge-own-dimensions')).trim(), ...criteria].join('\n\n');
  return poll(
    submission,
    dimensions.map(({ name }) => name),
    system,
    "the suite's rubric",
    {
      issue: testCase.issue,
      referencePatch: reference.files.length > 0 ? quoteDiff(reference.files) : undefined,
      candidatePatch: quoteDiff(agent.files),
    },
  );
}

async function poll(
  { agent, context }: Submission,
  dimensions: readonly string[],
  system: string,
  purpose: string,
  question: object,
): Promise<Record<string, Score>> {
  const judges = judgesOf(context.suite);
  if (judges.length === 0) return {};
  if (agent.files.length === 0) return nothingToJudge(dimensions);
  const [prompt, schema] = [JSON.stringify(question, null, 2), judgeReply(dimensions)];
  const ballots: Ballot[] = [];
  for (const judge of judges) {
    const reply = await context.askJudge({ model: judge, purpose, system, prompt, schema });
    if (reply) ballots.push({ judge, reply });
    else
      await context.journal.append({
        type: 'note',
        text: `The judge ${judge} gave no valid scores.`,
        caveat: true,
      });
  }
  return tally(ballots);
}
