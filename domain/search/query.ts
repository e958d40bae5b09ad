import { definitionTerm, symbolTerm } from './file-terms.js';
import { stopWords } from './stop-words.js';
import type { TermCounts } from './term-counts.js';
import { identifiersIn, termsOf, wordsOf } from './terms.js';

/** What a few words, or a whole issue, ask for. */
export interface Query {
  text: string;
  /** The first line. */
  title: string;
  /** How much the text makes of each term, whatever its rarity. */
  stress: Map<string, number>;
  /** The weights of terms in a chunk, in a whole file, and among the names that a file defines. */
  inChunks: Map<string, number>;
  inFiles: Map<string, number>;
  definitions: Map<string, number>;
}

const mostCharacters = 100_000;
const mostTerms = 1000;

export const Q = {
  title: 3,
  pasted: 0.3,
  k: 1,
  whole: 0.5,
  rarity: 0.75,
  symbol: 0.3,
  plain: 0.3,
  body: 0.35,
};

export function readQuery(whole: string, counts: TermCounts): Query {
  const text = whole.trim().slice(0, mostCharacters).normalize();
  const [title = ''] = text.split(/[\r\n]/, 1);
  const stress = stressIn(text, title);
  const weighted = [...stress].map(
    ([term, weight]) => [term, weight * counts.rarity(term) ** Q.rarity] as const,
  );
  const words = heaviest(weighted);
  const symbols = words.map(([term, weight]) => [symbolTerm(term), weight * Q.symbol] as const);
  return {
    text,
    title,
    stress,
    inChunks: new Map(words),
    inFiles: new Map([...words, ...symbols]),
    definitions: new Map(heaviest([...definitionsIn(text, title, counts)])),
  };
}

function stressIn(text: string, title: string): Map<string, number> {
  const isCommon = (name: string): boolean => stopWords.has(name.toLowerCase());
  const hasBetter = !identifiersIn(text).every(isCommon);
  const [counts, wholes] = [new Map<string, number>(), new Set<string>()];
  let fenced = false;
  for (const line of text.split(/\r\n?|\n/)) {
    if (/^\s*```/.test(line)) fenced = !fenced;
    const each = fenced || /^(?: {2}|\t|>>>)/.test(line) ? Q.pasted : 1;
    for (const name of identifiersIn(line)) {
      if (hasBetter && isCommon(name)) continue;
      const terms = termsOf(name);
      for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + each);
      if (terms.length > 1) wholes.add(terms.at(-1) as string);
    }
  }
  const inTitle = new Set(identifiersIn(title).flatMap(termsOf));
  const stressOf = (term: string, count: number): number =>
    (count / (count + Q.k)) * (inTitle.has(term) ? Q.title : 1) * (wholes.has(term) ? Q.whole : 1);
  return new Map([...counts].map(([term, count]) => [term, stressOf(term, count)]));
}

/** Each name that could be a definition's, worth 1 if it is code, is in the title and is defined in one file. */
function definitionsIn(text: string, title: string, counts: TermCounts): Map<string, number> {
  const pairsIn = (some: string): string[] =>
    [...some.matchAll(/\b(\w+)(?:\.|::)(?=(\w+))/g)].map(([, outer, inner]) => `${outer}.${inner}`);
  const namesIn = (some: string): Set<string> => new Set([...identifiersIn(some), ...pairsIn(some)]);
  const asCode = new Set(text.match(/(?<=[.`])\w+|\b\w+(?=[(`])|^\w+$/g));
  const inTitle = namesIn(title);
  const weights = new Map<string, number>();
  for (const name of namesIn(text)) {
    const isCode = asCode.has(name) || wordsOf(name).length > 1;
    if (!isCode && stopWords.has(name)) continue;
    const term = definitionTerm(name);
    weights.set(term, ((isCode ? 1 : Q.plain) * (inTitle.has(name) ? 1 : Q.body)) / counts.count(term));
  }
  return weights;
}

function heaviest(weights: (readonly [string, number])[]): (readonly [string, number])[] {
  return weights.sort((a, b) => b[1] - a[1]).slice(0, mostTerms);
}
