import type { Chunk } from './chunks.js';

/** A chunk that a search found. */
export interface Excerpt extends Chunk {
  path: string;
  score: number;
  text: string;
}

const longestLine = 500;
const mostCharacters = 4000;

/** As much of a chunk as is worth a reader's tokens, and the line that this ends on. */
export function shown(
  lines: readonly string[],
  { startLine, endLine }: Chunk,
): Pick<Excerpt, 'text' | 'endLine'> {
  const kept: string[] = [];
  let room = mostCharacters;
  for (const line of lines.slice(startLine - 1, endLine)) {
    if (room <= 0) break;
    kept.push(line.length > longestLine ? `${[...line.slice(0, longestLine)].slice(0, -1).join('')}…` : line);
    room -= Math.min(line.length, longestLine);
  }
  if (kept.length > 1 && kept.at(-1) === '') kept.pop();
  return { text: kept.join('\n'), endLine: startLine + kept.length - 1 };
}

/** Each under a line such as `src/lock.ts:5-21 tryLock`, with its lines numbered. */
export function excerptsText(excerpts: readonly Excerpt[]): string {
  const blocks = excerpts.map(({ path, symbol, startLine, endLine, text }) => {
    const header = `${/\p{Cc}/u.test(path) ? JSON.stringify(path) : path}:${startLine}-${endLine} ${symbol}`;
    return [header.trimEnd(), ...text.split('\n').map((line, at) => `${startLine + at}\t${line}`)].join('\n');
  });
  return blocks.join('\n\n') || 'No code matches.';
}
