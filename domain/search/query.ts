import { definitionTerm, symbolTerm } from './file-terms.js';
import type { Role } from './roles.js';
import { stopWords } from './stop-words.js';
import type { TermCounts } from './term-counts.js';
import { identifiersIn, termsOf, wordsOf } from './terms.js';

/** What a few words, or a whole issue, ask for. The first line is taken as the title. */
export interface Query {
  text: string;
  /** The kinds of file that it is after. */
  roles: Role[];
  /** The weight of each term from how often and where the query uses it, before its rarity is applied. */
  stress: Map<string, number>;
  /** The weights of terms in a chunk, in a whole file, and among the names that a file defines. */
  inChunks: Map<string, number>;
  inFiles: Map<string, number>;
  definitions: Map<string, number>;
}

const mostCharacters = 100_000;
const mostTerms = 1000;

/**
 * A word's weight by where it stands, relative to 1 for a word in the body's prose. The parts of an identifier
 * count too.
 */
const worth = { inTitle: 3, pasted: 0.3, wholeIdentifier: 0.5, inSymbol: 0.3 };
/**
 * How much a name counts as a definition to look for, relative to 1 for a name in the title that is written as
 * code.
 */
const doubt = { plainWord: 0.3, inBody: 0.35 };
/** Below 1, to damp the rarest words: in an issue those are mostly the reporter's own names. */
const rarityPower = 0.75;
/**
 * The most words in a query that asks for tests. A longer one that mentions tests is a bug report about the code
 * that they test.
 */
const longestRequest = 8;

export function readQuery(whole: string, counts: TermCounts): Query {
  const text = whole.trim().slice(0, mostCharacters).normalize();
  const [title = ''] = text.split(/[\r\n]/, 1);
  const stress = stressIn(text, title);
  const weighted = [...stress].map(
    ([term, weight]) => [term, weight * counts.rarity(term) ** rarityPower] as const,
  );
  const words = heaviest(weighted);
  const symbols = words.map(([term, weight]) => [symbolTerm(term), weight * worth.inSymbol] as const);
  return {
    text,
    roles: rolesIn(text),
    stress,
    inChunks: new Map(words),
    inFiles: new Map([...words, ...symbols]),
    definitions: new Map(heaviest([...definitionsIn(text, title, counts)])),
  };
}

function rolesIn(text: string): Role[] {
  const names = identifiersIn(text);
  const words = names.length > longestRequest ? [] : names.flatMap(wordsOf);
  if (words.some((word) => /^tests?$/.test(word))) return ['source', 'test'];
  return words.some((word) => /^(?:docs|documentation|readme)$/.test(word)) ? ['source', 'docs'] : ['source'];
}

function stressIn(text: string, title: string): Map<string, number> {
  const isCommon = (name: string): boolean => stopWords.has(name.toLowerCase());
  const hasBetter = !identifiersIn(text).every(isCommon);
  const [counts, wholes] = [new Map<string, number>(), new Set<string>()];
  let fenced = false;
  for (const line of text.split(/\r\n?|\n/)) {
    if (/^\s*```/.test(line)) fenced = !fenced;
    const each = fenced || /^(?: {2}|\t|>>>)/.test(line) ? worth.pasted : 1;
    for (const name of identifiersIn(line)) {
      if (hasBetter && isCommon(name)) continue;
      const terms = termsOf(name);
      for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + each);
      if (terms.length > 1) wholes.add(terms.at(-1) as string);
    }
  }
  const inTitle = new Set(identifiersIn(title).flatMap(termsOf));
  const stressOf = (term: string, count: number): number =>
    (count / (count + 1)) *
    (inTitle.has(term) ? worth.inTitle : 1) *
    (wholes.has(term) ? worth.wholeIdentifier : 1);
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
    weights.set(
      term,
      ((isCode ? 1 : doubt.plainWord) * (inTitle.has(name) ? 1 : doubt.inBody)) / counts.count(term),
    );
  }
  return weights;
}

function heaviest(weights: (readonly [string, number])[]): (readonly [string, number])[] {
  return weights.sort((a, b) => b[1] - a[1]).slice(0, mostTerms);
}
