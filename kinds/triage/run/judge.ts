/** The two questions that a judge is asked of a triage. Neither tells it the variant or the model. */
import { z } from 'zod';
import type { GradeContext } from '../../../activities/context.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { judgesOf } from '../../../domain/suite/suite.js';
import { eventsOf, survivingEvents } from '../../../domain/trace/events.js';
import type { TriageCase } from '../schema/case.js';
import { precedentEffect, type TriageFindings } from '../schema/findings.js';
import { threadText } from '../schema/threads.js';
import type { Answer } from './answer.js';
import { evidenceReading, type ReadEvidence, Undecided } from './evidence-check.js';
import { nearestThreads } from './precedents.js';
import { prompt } from './prompt.js';

export function evidenceJudge(
  card: TriageCase,
  answer: Answer,
  { suite, askJudge }: GradeContext,
): ReadEvidence {
  return async (asked, observations) => {
    const [model] = judgesOf(suite);
    if (!model) throw new Undecided("Only a judge can match this card's evidence, and the suite names none");
    const data = {
      report: card.report,
      expectedEvidence: asked.map(({ text, source, table }) => ({ text, source, table })),
      toolResults: observations,
      summary: answer.summary,
      citations: [...answer.citations, ...answer.quotations],
    };
    const reading = await askJudge({
      model,
      purpose: 'evidence',
      system: prompt('judge-evidence'),
      prompt: JSON.stringify(data, null, 1),
      schema: evidenceReading(asked.length),
    });
    if (!reading) throw new Undecided('The judge gave no valid reading of the evidence');
    return reading;
  };
}

const opinion = z.object({ reason: z.string(), effect: precedentEffect });

/** Whether past threads would have mended a failure. The failure stands whatever becomes of this question. */
export async function weighPrecedents(
  card: TriageCase,
  failure: string,
  context: GradeContext,
): Promise<TriageFindings['precedents']> {
  const { suite, journal, ending, askJudge } = context;
  const [model] = judgesOf(suite);
  if (!suite.threads || !model || !card.reportedAt) return undefined;
  const threads = await nearestThreads(card, context);
  const retrieved = { threads: threads.map(({ id }) => id), shown: false };
  if (threads.length === 0)
    return { ...retrieved, effect: 'nothing', reason: 'No earlier thread is like the report' };
  const data = {
    report: card.report,
    rightVerdict: card.verdict,
    expectedEvidence: card.evidence.map(({ text }) => text),
    toolCalls: eventsOf(survivingEvents(journal.events), 'tool_result').map(({ name, input }) => ({
      name,
      input,
    })),
    answer: ending.answer.slice(0, 10_000),
    failure,
    pastThreads: threads.map(threadText),
  };
  const question = { model, purpose: 'precedents', system: prompt('judge-precedents'), schema: opinion };
  const said = await askJudge({ ...question, prompt: JSON.stringify(data, null, 1) }).catch(
    (error: unknown) => {
      if (!(error instanceof Fault && error.kind === 'provider')) throw error;
    },
  );
  return { ...retrieved, ...said };
}
