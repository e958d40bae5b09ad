import type { StepContext } from '../../../../activities/context.js';
import { sha256 } from '../../../../adapters/store/keys.js';
import { cardOf, hasMatcher, type TriageCase, type WrittenCard } from '../../schema/case.js';
import { lookUpEvidence } from '../look-up.js';
import { satisfies } from '../observations.js';
import { reachSources } from '../reach-sources.js';
import { duplicateOf } from './duplicates.js';
import type { Find, Rejection } from './job.js';

/** A hash, since rows and log lines have not been through the suite's redaction. */
const fingerprintOf = (lines: string[]) => sha256([...new Set(lines)].sort().join('\n'));

/** Runs a drafted card's queries on the live sources. They must show its evidence, and not another card's. */
export async function checkCard(
  thread: string,
  card: WrittenCard,
  existing: TriageCase[],
  context: StepContext,
): Promise<Find | Rejection> {
  const lookUp = async (each: TriageCase) =>
    lookUpEvidence(each, (await reachSources(each.reportedAt, context)).tools, context.signal);
  const { shown, stale } = await lookUp(cardOf(card));
  if (stale.length > 0) return { thread, reason: 'stale_evidence', detail: stale.join('; ') };
  if (shown.length === 0) return { thread, card };
  const fingerprint = fingerprintOf(shown);
  for (const other of existing) {
    const evidence = other.evidence.filter((item) => !item.optional && hasMatcher(item));
    // Another card's queries are run, to look for a duplicate, only if these lines would satisfy its evidence.
    if (!evidence.every((item) => shown.some((line) => satisfies(item, line)))) continue;
    if (fingerprintOf((await lookUp({ ...other, evidence })).shown) === fingerprint)
      return duplicateOf(other.id, thread);
  }
  return { thread, card, fingerprint };
}
