/**
 * What is indexed of a file, from its content alone. Lengths are measured against fixed averages, where
 * textbook BM25 takes the collection's, so that the same vectors serve every commit that has the file.
 */

import { sum } from '../statistics/descriptive.js';
import { type Bm25, saturation } from './bm25.js';
import { type Chunk, textOf } from './chunks.js';
import type { Definition } from './definition.js';
import { countTerms } from './terms.js';
import { documentVector, type Point } from './vectors.js';

const chunkShape: Bm25 = { k1: 1.2, b: 0.75, averageLength: 100 };
const fileShape: Bm25 = { k1: 1.2, b: 0.6, averageLength: 1500 };

/** The term that says "this name is defined here". No word can be mistaken for one. */
export function definitionTerm(name: string): string {
  return `=${name}`;
}

/** A symbol answers to its own name, and to that with its owner's. */
export function definitionTermsOf(symbol: string): string[] {
  return [1, 2].map((depth) => definitionTerm(symbol.split('.').slice(-depth).join('.')));
}

/** The term that says "a name with this word in it is defined here". */
export function symbolTerm(term: string): string {
  return `#${term}`;
}

export function pointsOfFile(
  lines: readonly string[],
  chunks: readonly Chunk[],
  definitions: readonly Definition[],
): { file: Point; chunks: Point[] } {
  const total = new Map<string, number>();
  const points = chunks.map((chunk) => {
    const counts = countTerms(textOf(lines, chunk));
    for (const [term, count] of counts) total.set(term, (total.get(term) ?? 0) + count);
    return { chunk, ...documentVector(saturated(counts, chunkShape)) };
  });
  const weights = saturated(total, fileShape);
  for (const { name } of definitions) {
    for (const term of definitionTermsOf(name)) weights.set(term, 1);
    for (const term of countTerms(name.split('.').at(-1) ?? '').keys()) weights.set(symbolTerm(term), 1);
  }
  const whole = { symbol: '', startLine: 1, endLine: lines.length };
  return { file: { chunk: whole, ...documentVector(weights) }, chunks: points };
}

function saturated(counts: ReadonlyMap<string, number>, shape: Bm25): Map<string, number> {
  const length = sum([...counts.values()]);
  const weights = new Map<string, number>();
  for (const [term, count] of counts) weights.set(term, saturation(count, length, shape));
  return weights;
}
