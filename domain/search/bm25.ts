/** Okapi BM25 (Robertson and Zaragoza, 2009) in its two halves, with Lucene's IDF, which is never negative. */
export interface Bm25 {
  k1: number;
  b: number;
  averageLength: number;
}

export function rarity(documents: number, withTerm: number): number {
  return Math.log(1 + (documents - withTerm + 0.5) / (withTerm + 0.5));
}

/** Between 0 and 1. The usual factor of k1 + 1 is left out, since it changes no order. */
export function saturation(count: number, length: number, { k1, b, averageLength }: Bm25): number {
  return count / (count + k1 * (1 - b + (b * length) / averageLength));
}
