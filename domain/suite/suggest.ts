import { distance } from 'fastest-levenshtein';

const plain = (word: string) => word.toLowerCase().replace(/[\s_-]/g, '');
const sorted = (word: string) => [...word].sort().join('');

/** How many slips of the finger lie between two words. Two letters swapped are one slip. */
function slips(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && sorted(a) === sorted(b) ? 1 : edits;
}

/** The option that a word is most likely a misspelling of, whatever its case, dashes and underscores. */
export function nearest(word: string, options: readonly string[]): string | undefined {
  const typed = plain(word);
  const allowed = Math.min(3, Math.floor(typed.length / 3));
  return options
    .filter((option) => Math.abs(plain(option).length - typed.length) <= allowed)
    .map((option) => ({ option, slips: slips(typed, plain(option)) }))
    .filter((candidate) => candidate.slips <= allowed)
    .sort((a, b) => a.slips - b.slips)[0]?.option;
}

/** The likely fix for a word that is not one of the options. */
export function didYouMean(word: string, options: readonly string[]): string | undefined {
  const match = nearest(word, options);
  if (match !== undefined) return `Did you mean "${match}"?`;
  return options.length > 0 && options.length <= 30 ? `Use one of: ${options.join(', ')}` : undefined;
}

const lettersOf = (text: string) => text.toLowerCase().replace(/[\s_-]+/g, '');

/** The name that a person or a model meant, whatever its letter case and spacing. */
export function nameAmong<Name extends string>(names: readonly Name[], text: string): Name | undefined {
  return names.find((name) => lettersOf(name) === lettersOf(text));
}
