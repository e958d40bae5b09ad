import { identifiersIn, wordsOf } from './terms.js';

const mostWords = 64;

/**
 * Code as a small sentence model can read it: its first distinct words, with identifiers split.
 * Punctuation and repeats would take most of the model's time and tell it little.
 */
export function gistOf(text: string): string {
  const words = new Set<string>();
  for (const name of identifiersIn(text)) {
    for (const word of wordsOf(name)) if (/\p{L}{2}|\p{Ideographic}/u.test(word)) words.add(word);
    if (words.size >= mostWords) break;
  }
  return [...words].slice(0, mostWords).join(' ');
}
