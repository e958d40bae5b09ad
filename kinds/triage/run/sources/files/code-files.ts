import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Code, type CodeHit, firstOf, holdsAll } from '../source.js';
import { filesIn, scanLines } from './lines.js';

export function codeFiles(folder: string, { limit, timeout }: { limit: number; timeout: string }): Code {
  return {
    async search(words, { signal }) {
      const hits: CodeHit[] = [];
      await scanLines(folder, { timeout, signal }, ({ path, number, text }) => {
        if (text.trim() && holdsAll(`${path} ${text}`, words)) hits.push({ path, line: number, text });
        return hits.length > limit;
      });
      return firstOf(hits, limit);
    },
    async read(path) {
      return (await filesIn(folder)).includes(path) ? readFile(join(folder, path), 'utf8') : undefined;
    },
  };
}
