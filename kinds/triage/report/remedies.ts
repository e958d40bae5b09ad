import type { Remedies } from '../../../domain/explain/remedy.js';
import { sentenceOf } from '../../../domain/report/pair.js';
import type { ExpectedEvidence } from '../schema/case.js';
import { promptOptionsOf } from '../schema/settings.js';
import { measurementsOf, twinOf } from './measure.js';

/**
 * Past threads are shown by the variant's own `precedents` option, so this is the experiment that the report
 * measures retrieval by. Where the run has already made it, its measurement stands and nothing is paid for again.
 */
export const triageRemedies: Remedies = {
  of({ testCase: card, variant }, { suite }) {
    if (card.kind !== 'triage') return [];
    const options = promptOptionsOf(variant);
    const isMeasured = suite.variants.some(
      (other) => promptOptionsOf(other).precedents && twinOf(other, suite.variants)?.id === variant.id,
    );
    const couldGain = Boolean(suite.threads && card.reportedAt) && !options.precedents && !isMeasured;
    return [
      card.evidence.length > 0 && {
        id: 'evidence',
        title: 'Give the evidence',
        ceiling: true,
        hint: [
          'This evidence bears on the report. Look it up, and quote it:',
          ...card.evidence.map(pointerTo),
        ].join('\n'),
      },
      couldGain && {
        id: 'threads',
        title: 'Show past threads',
        variant: { triage: { ...options, precedents: true } },
      },
    ].filter((remedy) => remedy !== false);
  },

  measured: ({ id }, { run, results }) =>
    measurementsOf(run, results)
      .filter(({ baseline }) => baseline === id)
      .map(
        (each) =>
          `The run itself measured past threads. ${sentenceOf(each, each.pValue, id, each.candidate)}`,
      ),
};

/** A citation counts only if a tool showed it, so the agent is told where the evidence is, and must still fetch it. */
function pointerTo({ text, source, table, query, contains }: ExpectedEvidence): string {
  const where = [
    source && `in the ${source}`,
    table && `table ${table}`,
    query && `query: ${query}`,
    contains && `it says: ${[contains].flat().join(', ')}`,
  ].filter(Boolean);
  return `- ${text}${where.length > 0 ? ` (${where.join('; ')})` : ''}`;
}
