import { eventsOf, type TraceEvent } from '../../../domain/trace/events.js';
import type { TriageCase } from '../schema/case.js';
import type { TriageFindings } from '../schema/findings.js';
import type { SourceName } from '../schema/sources.js';
import type { Answer } from './answer.js';
import { EvidenceCheck, type ReadEvidence, Undecided } from './evidence-check.js';
import { checkCitations, type Observation, type Origin, observationsOf } from './observations.js';
import { firstRule, type Rule } from './taxonomy.js';

export interface Attempt {
  card: TriageCase;
  answer: Answer;
  trace: readonly TraceEvent[];
  sources: SourceName[];
  /** Citations, by position, that are in no tool result but were found in the source that they name. */
  confirmed: readonly (Origin & { citation: number })[];
}

export interface Assessment {
  outcome: 'pass' | 'fail' | 'unscored';
  reason: string;
  findings: TriageFindings;
}

/** Findings stay small: the whole answer is in the trace. */
const kept = { citations: 20, quote: 300 };

export async function assess(
  { card, answer, trace, sources, confirmed }: Attempt,
  judge: ReadEvidence,
): Promise<Assessment> {
  const observations: Observation[] = [
    ...observationsOf(trace),
    ...confirmed.map(({ citation, ...origin }) => ({
      ...origin,
      text: answer.citations[citation]?.quote ?? '',
    })),
  ];
  const citations = [
    ...checkCitations(answer.citations, observations, sources),
    ...checkCitations(answer.quotations, observations, sources).filter(({ found }) => found.length > 0),
  ];
  const check = new EvidenceCheck(card, citations, observations, judge);
  const decision = await firstRule({
    expected: card.verdict,
    answer,
    citations,
    citesEvidence: () => check.isCited(),
    reachedEvidence: () => check.isReached(),
    citesOtherTables: () => check.citesOtherTables(),
  }).catch((error: unknown) => {
    if (error instanceof Undecided) return error;
    throw error;
  });
  const rule = decision instanceof Undecided ? undefined : decision;
  const evidence = check.findings();
  const shown: Record<NonNullable<Rule['shownBy']>, (number | undefined)[]> = {
    citations: citations.map(({ found }) => found[0]?.step),
    evidence: evidence.flatMap(({ steps }) => steps),
    queries: observations.map(({ step }) => step),
  };
  const steps = [...(rule?.shownBy ? shown[rule.shownBy] : []), eventsOf(trace, 'finished').at(-1)?.seq];
  const findings: TriageFindings = {
    kind: 'triage',
    expected: card.verdict,
    verdict: answer.verdict,
    rule: rule?.row,
    failure: rule?.tag,
    steps: [...new Set(steps.filter((step) => step !== undefined))].sort((a, b) => a - b),
    citations: citations.slice(0, kept.citations).map(({ source, quote, found }) => ({
      source: source.slice(0, kept.quote),
      quote: quote.slice(0, kept.quote),
      real: found.length > 0,
      step: found[0]?.step,
    })),
    evidence,
  };
  if (decision instanceof Undecided) return { outcome: 'unscored', reason: decision.message, findings };
  const reason = `${decision.says} (rule ${decision.row})`;
  return decision.tag
    ? { outcome: 'fail', reason: `${decision.tag}: ${reason}`, findings }
    : { outcome: 'pass', reason, findings };
}
