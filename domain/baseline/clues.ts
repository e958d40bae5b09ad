/** Finding code from the words of an issue, by counting them. */
import { rarity } from '../search/bm25.js';
import { documentRanker } from '../search/rank-documents.js';
import { roleOf } from '../search/roles.js';
import { stopWords } from '../search/stop-words.js';
import { identifiersIn, termsOf, wordsOf } from '../search/terms.js';

export interface Excerpt {
  path: string;
  lines: string[];
}

export interface Place {
  excerpt: Excerpt;
  /** An index into the excerpt's lines. */
  at: number;
}

export function isSource(path: string): boolean {
  return roleOf(path) === 'source';
}

/** What to grep for: compound names as they are, then the title's words and the rest, each cut to its stem. */
export function cluesIn(issue: string): string[] {
  const names = identifiersIn(issue).filter(
    (name) => /^\p{L}.{3}/u.test(name) && !stopWords.has(name.toLowerCase()),
  );
  const compound = names.filter((name) => wordsOf(name).length > 1);
  const stems = names.map((name) =>
    name.slice(0, Math.max(4, termsOf(name)[0]?.replace(/i$/, '').length ?? 0)),
  );
  const plain = stems.filter((_, at) => !compound.includes(names[at] ?? ''));
  return [...new Set([...compound, ...plain].map((clue) => clue.toLowerCase()))];
}

/** Files that the issue names come first. Others go by the clues they hold, a rare clue counting for more. */
export function likeliestFiles(issue: string, holders: string[][]): string[] {
  const paths = [...new Set(holders.flat())].filter(isSource);
  const score = (path: string): number =>
    holders
      .filter((files) => files.includes(path))
      .reduce(
        (sum, files) => sum + rarity(paths.length, paths.filter((each) => files.includes(each)).length),
        0,
      );
  return paths
    .map((path) => ({ path, named: Number(issue.includes(path)), score: score(path) }))
    .sort((a, b) => b.named - a.named || b.score - a.score || a.path.localeCompare(b.path))
    .map(({ path }) => path);
}

export function lineAt({ excerpt, at }: Place): string {
  return excerpt.lines[at] ?? '';
}

/** The indented statements of the excerpts, the likeliest first, each judged with the lines that lead to it. */
export function suspects(issue: string, excerpts: Excerpt[]): Place[] {
  const places = excerpts
    .flatMap((excerpt) => excerpt.lines.map((_, at) => ({ excerpt, at })))
    .filter((place) => /^\s+[A-Za-z_].*(?<!\{)$|^\s+(?:if|for|while)\b/.test(lineAt(place)));
  const rank = documentRanker(places, ({ excerpt, at }) =>
    [excerpt.path, ...excerpt.lines.slice(Math.max(0, at - 2), at + 1)].join('\n'),
  );
  return rank(issue).map(({ document }) => document);
}
