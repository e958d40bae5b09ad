/** The loops that a search spends most of its time in: they read every number of a commit's vectors. */
import { isSparse, type Vector } from '../../../domain/search/vectors.js';
import type { Packed } from './packed-points.js';

/** Writes the query's dot product with each of a file's points into `scores`, which must have room for them. */
export type Scorer = (packed: Packed, scores: Int32Array) => void;

export function scorerFor(query: Vector): Scorer {
  if (!isSparse(query)) return (packed, scores) => scoreDense(query.values, packed, scores);
  const table = tableOf(query);
  return (packed, scores) => scoreSparse(table, packed, scores);
}

function scoreDense(query: Int16Array, { ends, values }: Packed, scores: Int32Array): void {
  const size = query.length;
  for (let point = 0, at = 0; point < ends.length; point++) {
    let score = 0;
    let i = 0;
    // Eight at a time halves the time, since V8 checks both arrays afresh in each round of a loop.
    for (; i + 8 <= size; i += 8, at += 8)
      score = (score + dotOfFour(query, i, values, at) + dotOfFour(query, i + 4, values, at + 4)) | 0;
    for (; i < size; i++, at++) score += (query[i] as number) * (values[at] as number);
    scores[point] = score;
  }
}

function dotOfFour(a: Int16Array, i: number, b: Int16Array, j: number): number {
  return (
    (a[i] as number) * (b[j] as number) +
    (a[i + 1] as number) * (b[j + 1] as number) +
    (a[i + 2] as number) * (b[j + 2] as number) +
    (a[i + 3] as number) * (b[j + 3] as number)
  );
}

/** A sparse query as a hash table by the low bits of its ids, which is many times quicker to ask than a Map. */
interface Table extends Vector {
  /** Both hold positions in the query, counted from 1. `next` chains the terms that share their low bits. */
  first: Uint16Array;
  next: Uint16Array;
}

const lowBits = 2 ** 15 - 1;

function tableOf({ ids, values }: Vector): Table {
  const [first, next] = [new Uint16Array(lowBits + 1), new Uint16Array(ids.length + 1)];
  ids.forEach((id, i) => {
    next[i + 1] = first[id & lowBits] as number;
    first[id & lowBits] = i + 1;
  });
  return { ids, values, first, next };
}

function scoreSparse(table: Table, { ends, ids, values }: Packed, scores: Int32Array): void {
  const { ids: wanted, values: weights, first, next } = table;
  for (let point = 0, i = 0; point < ends.length; point++) {
    let score = 0;
    for (const end = (ends[point] as number) | 0; i < end; i++) {
      const id = (ids[i] as number) | 0;
      let at = first[id & lowBits] as number;
      if (at === 0) continue;
      while (at !== 0 && ((wanted[at - 1] as number) | 0) !== id) at = next[at] as number;
      if (at !== 0) score = (score + (weights[at - 1] as number) * (values[i] as number)) | 0;
    }
    scores[point] = score;
  }
}
