import { cardOf, type TriageCase, type WrittenCard } from '../../schema/case.js';
import { flattened } from '../observations.js';
import type { Find, Rejection } from './job.js';

export function duplicateOf(cardId: string, thread: string): Rejection {
  return { thread, reason: 'duplicate', detail: `It is the same incident as ${cardId}` };
}

/** Drops a find with the rows and lines of an earlier one, or with the report that a card has for the same day. */
export function withoutDuplicates(
  finds: Find[],
  existing: TriageCase[],
): { cards: WrittenCard[]; duplicates: Rejection[] } {
  const owners = new Map(existing.map((card) => [datedReport(card), card.id]));
  const cards: WrittenCard[] = [];
  const duplicates: Rejection[] = [];
  for (const { thread, card, fingerprint } of finds) {
    const marks = [datedReport(cardOf(card)), fingerprint ?? []].flat();
    const first = marks.map((mark) => owners.get(mark)).find(Boolean);
    if (first) duplicates.push(duplicateOf(first, thread));
    else {
      cards.push(card);
      for (const mark of marks) owners.set(mark, card.id);
    }
  }
  return { cards, duplicates };
}

function datedReport({ report, reportedAt }: TriageCase): string {
  return `${reportedAt?.slice(0, 10)} ${flattened(report).toLowerCase()}`;
}
