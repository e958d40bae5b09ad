import { stemmer } from 'stemmer';

/** Chinese and Japanese put no spaces between words, so each of their characters counts as one. */
const identifier =
  /[\p{Ideographic}\p{sc=Hiragana}]|(?:(?![\p{Ideographic}\p{sc=Hiragana}])[\p{L}\p{M}\p{N}_])+/gu;
const word = /\p{Lu}+(?!\p{Ll})\p{N}*|\p{Lu}?[^\p{Lu}\p{N}_]+\p{N}*|\p{N}+/gu;
/** Anything longer is encoded data. */
const longestIdentifier = 100;
const mostRemembered = 200_000;

const remembered = new Map<string, string[]>();

export function identifiersIn(text: string): string[] {
  return (text.match(identifier) ?? []).filter((name) => name.length <= longestIdentifier);
}

/** `parseHTTPHeader` and `parse_http_header` both give parse, http, header. */
export function wordsOf(name: string): string[] {
  return (name.match(word) ?? []).map((part) => part.toLowerCase());
}

/** An identifier's stemmed words and, when it has several, the whole of it, so that an exact match wins. */
export function termsOf(name: string): string[] {
  let terms = remembered.get(name);
  if (!terms) {
    const words = wordsOf(name);
    terms = words.map((part) => stemmer(part));
    if (words.length > 1) terms.push(words.join(''));
    if (remembered.size >= mostRemembered) remembered.clear();
    remembered.set(name, terms);
  }
  return terms;
}

export function countTerms(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of identifiersIn(text.normalize())) {
    for (const term of termsOf(name)) counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return counts;
}
