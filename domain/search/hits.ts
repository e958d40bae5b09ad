import type { Chunk } from './chunks.js';

/** A point that a backend found, with its dot product. */
export interface Hit {
  key: string;
  chunk: Chunk;
  score: number;
}

/** The `limit` best and any that tie with the last, so that the cut does not depend on the order they came in. */
export function bestOf(hits: readonly Hit[], limit: number): Hit[] {
  const sorted = hits.toSorted(
    (a, b) => b.score - a.score || compareText(a.key, b.key) || a.chunk.startLine - b.chunk.startLine,
  );
  const least = sorted[limit - 1]?.score ?? 0;
  return sorted.filter(({ score }) => score >= least);
}

/** The same in every locale. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
