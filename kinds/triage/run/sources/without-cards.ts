import type { Asking, Code } from './source.js';

const mayHoldCards = (path: string) => /\.(ya?ml|jsonl?|ndjson)$/i.test(path);
const holdsCards = (text = '') => text.includes('expected_verdict');

/**
 * Cards often live in the repository that they are about. On a host, in a clone or at an older commit
 * they are not at the suite's paths, so they are known by what they hold.
 */
export function withoutCards(code: Code): Code {
  const known = new Map<string, boolean>();
  async function isCardFile(path: string, asking: Asking): Promise<boolean> {
    if (!mayHoldCards(path)) return false;
    const is = known.get(path) ?? holdsCards(await code.read(path, asking));
    known.set(path, is);
    return is;
  }
  return {
    ...code,
    async search(words, asking) {
      const { items, more } = await code.search(words, asking);
      const shown = [];
      for (const hit of items) if (!(await isCardFile(hit.path, asking))) shown.push(hit);
      return { items: shown, more };
    },
    async read(path, asking) {
      const text = await code.read(path, asking);
      return mayHoldCards(path) && holdsCards(text) ? undefined : text;
    },
  };
}
