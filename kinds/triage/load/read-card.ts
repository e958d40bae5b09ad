import type { Entry, FieldPath, LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { patternProblem } from '../../../domain/suite/pattern.js';
import { cardOf, type TriageCase, writtenCard } from '../schema/case.js';
import { verdictsOf, writtenVerdict } from '../schema/verdict.js';

export function readCard(entry: Entry, { suite }: Pick<LoadContext, 'suite'>): TriageCase | undefined {
  const written = entry.parse(writtenCard.extend({ expected_verdict: writtenVerdict(verdictsOf(suite)) }));
  if (!written) return undefined;
  const card = cardOf(written);
  for (const [at, { source, table, matches }] of card.evidence.entries()) {
    const field = (key: string): FieldPath => ['expected_evidence', at, key];
    const needed = source ?? (table && 'database');
    if (needed && !suite.sources?.[needed]) {
      const fix = `Declare sources.${needed} in the suite`;
      entry.problem(field(source ? 'source' : 'table'), `no attempt could reach the ${needed}`, fix);
    }
    const problem = matches && patternProblem(matches);
    if (problem) entry.problem(field('matches'), problem.message, problem.fix);
  }
  return card;
}
