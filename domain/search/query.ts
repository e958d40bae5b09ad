import { stopWords } from './stop-words.js';
import type { TermCounts } from './term-counts.js';
import { identifiersIn, termsOf } from './terms.js';

const mostTerms = 2000;

export function queryWeights(text: string, counts: TermCounts): Map<string, number> {
  const names = identifiersIn(text.normalize());
  const telling = names.filter((name) => !stopWords.has(name.toLowerCase()));
  const terms = [...new Set((telling.length ? telling : names).flatMap(termsOf))].slice(0, mostTerms);
  return new Map(terms.map((term) => [term, counts.rarity(term)]));
}
