import { RE2JS } from 're2js';
import type { Entry, FieldPath, LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { messageOf } from '../../../domain/problems.js';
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
    try {
      if (matches) RE2JS.compile(matches);
    } catch (error) {
      entry.problem(field('matches'), messageOf(error), 'RE2 has no lookaround and no backreferences');
    }
  }
  return card;
}
