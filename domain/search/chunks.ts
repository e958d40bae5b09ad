import type { Definition } from './definition.js';

/** A run of a file's lines, counted from 1 and including both ends. */
export interface Chunk {
  /** The function or type that it is, or is part of. Empty outside any. */
  symbol: string;
  startLine: number;
  endLine: number;
}

const mostLines = 60;
const commentOrAttribute = /^\s*(?:\/\/|\/\*|\*|#(?!\s*(?:include|define|if|endif)\b)|@)/;
const hasWord = /[\p{L}\p{N}]/u;

/**
 * Cuts a file along its definitions: each function with the comment above it, each type around its
 * methods. What lies between them, and whatever is too long, is cut by lines. No line is in two chunks.
 */
export function chunksOf(lines: readonly string[], definitions: readonly Definition[]): Chunk[] {
  const owners = ownersOfLines(lines, definitions);
  const chunks: Chunk[] = [];
  let start = 0;
  for (let end = 1; end <= lines.length; end++) {
    if (end < lines.length && owners[end] === owners[start]) continue;
    for (const piece of piecesOf(lines, start, end))
      chunks.push({ symbol: owners[start]?.name ?? '', ...piece });
    start = end;
  }
  return chunks;
}

/** What is indexed of a chunk: a method, or the middle of a long function, is found by its symbol too. */
export function textOf(lines: readonly string[], { symbol, startLine, endLine }: Chunk): string {
  return [symbol, ...lines.slice(startLine - 1, endLine)].join('\n');
}

function ownersOfLines(
  lines: readonly string[],
  definitions: readonly Definition[],
): (Definition | undefined)[] {
  const owners = new Array<Definition | undefined>(lines.length);
  for (const definition of definitions) {
    let start = definition.startLine - 1;
    const outer = owners[start];
    // A helper inside a short function reads better in place.
    if (outer?.kind === 'function' && outer.endLine - outer.startLine < mostLines) continue;
    while (start > 0 && owners[start - 1] === outer && commentOrAttribute.test(lines[start - 1] ?? ''))
      start--;
    owners.fill(definition, start, definition.endLine);
  }
  return owners;
}

/** Pieces of even length from a half-open range, without the blank lines at their ends. */
function* piecesOf(lines: readonly string[], start: number, end: number): Generator<Omit<Chunk, 'symbol'>> {
  const size = Math.ceil((end - start) / Math.ceil((end - start) / mostLines));
  for (let from = start; from < end; from += size) {
    const piece = lines.slice(from, Math.min(from + size, end));
    if (!piece.some((line) => hasWord.test(line))) continue;
    const filled = (line: string) => line.trim() !== '';
    yield { startLine: from + piece.findIndex(filled) + 1, endLine: from + piece.findLastIndex(filled) + 1 };
  }
}
