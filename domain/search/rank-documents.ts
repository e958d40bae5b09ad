import { sum } from '../statistics/descriptive.js';
import { rarity, saturation } from './bm25.js';
import { countTerms } from './terms.js';

export interface Ranked<T> {
  document: T;
  score: number;
}

/**
 * Prepares plain documents for BM25 queries, in memory. A query returns those that share a term with it,
 * best first, and equals in the order given. Only these documents count towards a term's rarity.
 */
export function documentRanker<T>(
  documents: readonly T[],
  textOf: (document: T) => string,
): (query: string) => Ranked<T>[] {
  const counted = documents.map((document) => {
    const counts = countTerms(textOf(document));
    return { document, counts, length: sum([...counts.values()]) };
  });
  const shape = {
    k1: 1.2,
    b: 0.75,
    averageLength: sum(counted.map(({ length }) => length)) / counted.length,
  };

  return (query) => {
    const ranked = counted.map((entry) => ({ entry, score: 0 }));
    for (const term of countTerms(query).keys()) {
      const matches = ranked.filter(({ entry }) => entry.counts.has(term));
      const weight = rarity(counted.length, matches.length);
      for (const match of matches) {
        match.score += weight * saturation(match.entry.counts.get(term) ?? 0, match.entry.length, shape);
      }
    }
    return ranked
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ entry, score }) => ({ document: entry.document, score }));
  };
}
