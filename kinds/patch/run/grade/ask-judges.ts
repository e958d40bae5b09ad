import { judgesOf } from '../../../../domain/suite/suite.js';
import { type FileChange, placeNames } from '../../schema/change-map.js';
import type { Rubric } from '../../schema/findings.js';
import { type Ballot, judgeReply, nothingToJudge, tally } from '../../schema/rubric/judged.js';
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
export async function askJudges(
  { testCase, agent, reference, hidden, context }: Submission,
  facts: Facts,
): Promise<Rubric> {
  const judges = judgesOf(context.suite);
  if (judges.length === 0) return {};
  if (agent.files.length === 0) return nothingToJudge();
  const made = new Set(placeNames(facts.agent));
  const question = {
    issue: testCase.issue,
    referencePatch: quoteDiff([...reference.files, ...hidden.files]),
    candidatePatch: quoteDiff(agent.files),
    testWork: facts.testWork,
    referenceChangesWithNoCounterpart: placeNames(facts.reference).filter((name) => !made.has(name)),
  };
  const [system, prompt] = [await readPrompt('judge-system'), JSON.stringify(question, null, 2)];
  const ballots: Ballot[] = [];
  for (const judge of judges) {
    const reply = await context.askJudge({
      model: judge,
      purpose: 'rubric',
      system,
      prompt,
      schema: judgeReply,
    });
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
