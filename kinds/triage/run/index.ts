import type { KindRunner } from '../../../activities/kind.js';
import { agentName, hasFixedScore } from '../../../domain/agents/agents.js';
import type { TriageCase } from '../schema/case.js';
import { declaredSources } from '../schema/sources.js';
import { verdictsOf } from '../schema/verdict.js';
import { readAnswer } from './answer.js';
import { assess } from './assess.js';
import { baseline } from './baseline.js';
import { isOutside, openEnvironment, type TriageEvidence, triageEvidence } from './environment.js';
import { evidenceJudge, weighPrecedents } from './judge.js';
import { callFor, lookUpEvidence } from './look-up.js';
import { reachSources } from './reach-sources.js';

function lacksReference({ verdict, evidence }: TriageCase): string | undefined {
  if (verdict === 'unknown') return undefined;
  const unsought = evidence.find((item) => !item.optional && !callFor(item));
  if (unsought) return `the card has no source and query that would show "${unsought.text}"`;
  return evidence.some(callFor) ? undefined : 'the card has no evidence to cite';
}

export const triageRunner: KindRunner<TriageCase, TriageEvidence> = {
  evidence: triageEvidence,
  replayable: () => true,
  agents: { baseline },
  demands: (_card, variant) => ({ machine: isOutside(variant) }),
  open: openEnvironment,
  lacksReference,

  async grade(card, { confirmed, precedents }, context) {
    const agent = agentName(context.variant.agent);
    const lack = agent === 'reference' && lacksReference(card);
    if (lack) return { outcome: 'unscored', reason: `There is no reference answer: ${lack}` };
    const answer = readAnswer(context.ending.answer, verdictsOf(context.suite));
    const sources = declaredSources(context.suite.sources);
    const attempt = { card, answer, sources, confirmed, trace: context.journal.events };
    const { outcome, reason, findings } = await assess(attempt, evidenceJudge(card, answer, context));
    if (precedents) findings.precedents = { threads: precedents, shown: true };
    else if (outcome === 'fail' && !hasFixedScore(context.variant)) {
      findings.precedents = await weighPrecedents(card, reason, context);
    }
    return { outcome, reason, findings };
  },

  async inspect(card, context) {
    const { tools } = await reachSources(card.reportedAt, context);
    const { stale } = await lookUpEvidence(card, tools, context.signal);
    return stale.map((why) => `stale evidence ${why}`);
  },
};
