import { cardOf, type TriageCase, type WrittenCard } from '../case.js';
import { flattened } from '../observations.js';
import type { Find, Rejection } from './job.js';

/** Drops the finds that repeat a card that exists, or an earlier find. */
export function withoutDuplicates(
  finds: Find[],
  existing: TriageCase[],
): { cards: WrittenCard[]; duplicates: Rejection[] } {
  const owners = new Map(
    existing.flatMap((card) => marksOf(card, []).map((mark) => [mark, card.id] as const)),
  );
  const cards: WrittenCard[] = [];
  const duplicates: Rejection[] = [];
  for (const { thread, card, shown } of finds) {
    const marks = marksOf(cardOf(card), shown);
    const first = marks.map((mark) => owners.get(mark)).find(Boolean);
    if (first)
      duplicates.push({ thread, reason: 'duplicate', detail: `It is the same incident as ${first}` });
    else cards.push(card);
    for (const mark of marks) owners.set(mark, first ?? card.id);
  }
  return { cards, duplicates };
}

/** Two cards are one incident when they have the same report on the same day, look-ups, or rows and lines found. */
function marksOf({ report, reportedAt, evidence }: TriageCase, shown: string[]): string[] {
  const lookUps = evidence
    .filter(({ query, optional }) => query && !optional)
    .map(({ source, query, contains }) => `${source} ${query} ${contains}`);
  return [[`${reportedAt?.slice(0, 10)} ${report}`], lookUps, shown]
    .filter((parts) => parts.length > 0)
    .map((parts) => flattened(parts.toSorted().join('\n')).toLowerCase());
}
