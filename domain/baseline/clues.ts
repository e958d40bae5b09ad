/** Finding code from the words of an issue, by counting them. */
export interface Excerpt {
  path: string;
  /** The number of the first line, from 1. */
  start: number;
  lines: string[];
}

export interface Place {
  excerpt: Excerpt;
  /** An index into the excerpt's lines. */
  at: number;
}

const filler = new Set(
  `about after again also and any are because been before being but can could did does for from get goes had has
  have here how into its just like more never not now once one only other our out same should some still than
  that the their them then there they think this two was were what when where which while with would`.split(
    /\s+/,
  ),
);

/** Identifiers are split, and endings dropped, so that `retryCount` and "retries" meet. */
export function wordsOf(text: string): string[] {
  const words =
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z]{3,30}/g) ?? [];
  const stems = words
    .filter((word) => !filler.has(word))
    .map((word) => word.replace(/(?<=...)(?:ie[sd]|ing|e[sd]?|s|y)$/, ''));
  return [...new Set(stems)];
}

/** Scores each text by the issue's words in it. A word counts for less the more of the texts have it. */
function relevance(issue: string, texts: string[]): number[] {
  const vocabularies = texts.map((text) => new Set(wordsOf(text)));
  const weights = wordsOf(issue).map((word) => {
    const holders = vocabularies.filter((vocabulary) => vocabulary.has(word)).length;
    return { word, weight: Math.log(1 + texts.length / holders) };
  });
  return vocabularies.map((vocabulary) =>
    weights.reduce((sum, { word, weight }) => sum + (vocabulary.has(word) ? weight : 0), 0),
  );
}

export function byRelevance<T>(issue: string, items: T[], textOf: (item: T) => string): T[] {
  const scores = relevance(issue, items.map(textOf));
  return items
    .map((item, at) => ({ item, score: scores[at] ?? 0 }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}

export function lineAt({ excerpt, at }: Place): string {
  return excerpt.lines[at] ?? '';
}

/** The indented statements of the excerpts, the likeliest first, each judged with the lines that lead to it. */
export function suspects(issue: string, excerpts: Excerpt[]): Place[] {
  const places = excerpts
    .flatMap((excerpt) => excerpt.lines.map((_, at) => ({ excerpt, at })))
    .filter((place) => /^\s+[A-Za-z_].*(?<!\{)$|^\s+(?:if|for|while)\b/.test(lineAt(place)));
  return byRelevance(issue, places, ({ excerpt, at }) =>
    [excerpt.path, ...excerpt.lines.slice(Math.max(0, at - 2), at + 1)].join('\n'),
  );
}
