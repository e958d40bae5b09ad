import { outline } from '../../../../adapters/search/outline.js';
import { fixOf, mapChanges } from '../../schema/change-map.js';
import type { PatchFindings } from '../../schema/findings.js';
import { usesSearch } from '../uses-search.js';
import { askJudges } from './ask-judges.js';
import { baseFile } from './base-file.js';
import { funnelOf, searchHabit } from './funnel.js';
import { abstractionHabit, testHabit, testWorkOf } from './habits.js';
import { filesScore, locationScore } from './rubric/overlap.js';
import type { Submission } from './submission.js';

/** The rubric, and what the diffs and the trace say of how the agent went about it. */
export async function againstReference(
  submission: Submission,
): Promise<Pick<PatchFindings, 'rubric' | 'funnel' | 'flags'>> {
  const { snapshot, context, hidden } = submission;
  const trace = context.journal.events;
  const searching = usesSearch(context.variant) ? searchHabit(trace) : [];
  const [wanted, made] = [submission.reference.files, submission.agent.files];
  if (wanted.length === 0) return { rubric: {}, funnel: [], flags: searching };

  const code = { read: (path: string) => baseFile(snapshot, path), outline };
  const reference = await mapChanges(fixOf(wanted, wanted), code);
  const agent = await mapChanges(fixOf(made, wanted), code, reference);
  const testWork = { reference: testWorkOf([...wanted, ...hidden.files]), candidate: testWorkOf(made) };
  return {
    rubric: {
      files: filesScore(reference, agent),
      location: locationScore(reference, agent),
      ...(await askJudges(submission, { reference, agent, testWork })),
    },
    funnel: funnelOf(reference, agent, trace),
    flags: [
      ...abstractionHabit(reference, agent),
      ...testHabit(testWork.reference, testWork.candidate),
      ...searching,
    ],
  };
}
