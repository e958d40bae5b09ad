/** Finding code from the words of an issue, by counting them. */
import { groupBy } from '../../../../domain/report/group.js';
import { documentRanker } from '../../../../domain/search/rank-documents.js';
import { roleOf } from '../../../../domain/search/roles.js';
import { stopWords } from '../../../../domain/search/stop-words.js';
import { identifiersIn, termsOf, wordsOf } from '../../../../domain/search/terms.js';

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

/** Files that the issue names come first. Others go by how well their lines in grep's output match it. */
export function likeliestFiles(issue: string, grepped: string): string[] {
  const matches = [...grepped.matchAll(/^(.+?):\d+:(.*)$/gm)];
  const files = [...groupBy(matches, ([, path = '']) => path)].filter(([path]) => isSource(path));
  const rank = documentRanker(files, ([path, lines]) =>
    [path, ...lines.map(([, , text]) => text)].join('\n'),
  );
  return rank(issue)
    .map(({ document: [path] }) => path)
    .sort((a, b) => Number(issue.includes(b)) - Number(issue.includes(a)));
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
