/**
 * Every vector holds whole numbers, sized so that no dot product passes 2^24. Up to there 32-bit floats are
 * exact, so SQLite's side and Qdrant's give the same scores to the bit, whatever order they add in.
 */
import { sum } from '../statistics/descriptive.js';
import type { Chunk } from './chunks.js';

export interface Vector {
  /** A sparse vector's dimensions. Empty in a dense one. */
  ids: Uint32Array;
  values: Int16Array;
}

/** A vector, and the lines that it stands for. */
export interface Point extends Vector {
  chunk: Chunk;
}

const documentScale = 255;
const queryTotal = 30_000;
const denseLength = 4000;

/** A chunk with no term has an empty vector, which is sparse too. */
export function isSparse({ ids, values }: Vector): boolean {
  return ids.length === values.length;
}

/** FNV-1a. With no shared dictionary, a file's vectors never depend on another file. */
export function termId(term: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < term.length; i++) hash = Math.imul(hash ^ term.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}

/** From weights between 0 and 1. */
export function documentVector(weights: ReadonlyMap<string, number>): Vector {
  return sparse(weights, documentScale);
}

/** From weights of any size: only their proportions are kept. */
export function queryVector(weights: ReadonlyMap<string, number>): Vector {
  return sparse(weights, queryTotal / sum([...weights.values()]));
}

function sparse(weights: ReadonlyMap<string, number>, scale: number): Vector {
  const byId = new Map<number, number>();
  for (const [term, weight] of weights) if (weight > 0) byId.set(termId(term), Math.ceil(weight * scale));
  return { ids: new Uint32Array(byId.keys()), values: new Int16Array(byId.values()) };
}

export function denseVector(embedding: ArrayLike<number>): Vector {
  const values = Array.from(embedding);
  const scale = denseLength / (Math.hypot(...values) || 1);
  return { ids: new Uint32Array(), values: new Int16Array(values.map((value) => Math.round(value * scale))) };
}

/** Of two dense vectors. Zero when their dimensions differ. */
export function cosine(a: Vector, b: Vector): number {
  if (a.values.length !== b.values.length) return 0;
  return sum(Array.from(a.values, (value, i) => value * (b.values[i] ?? 0))) / denseLength ** 2;
}

/** From a sparse dot product back to the document's weights, averaged by the query's. */
export function meanWeight(product: number): number {
  return product / documentScale / queryTotal;
}
