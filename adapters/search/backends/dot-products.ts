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
  const pairs = new Int32Array(values.buffer, values.byteOffset, values.length >> 1);
  // With an odd size, every other point would begin in the middle of a pair.
  const inPairs = size % 2 === 0 ? size : 0;
  for (let point = 0, at = 0; point < ends.length; point++) {
    let score = 0;
    let i = 0;
    // Eight at a time halves the time, since V8 checks both arrays afresh in each round of a loop.
    for (; i + 8 <= inPairs; i += 8, at += 8)
      score =
        (score + dotOfFour(query, i, pairs, at >> 1) + dotOfFour(query, i + 4, pairs, (at >> 1) + 2)) | 0;
    for (; i < size; i++, at++) score += (query[i] as number) * (values[at] as number);
    scores[point] = score;
  }
}

/** Reads two of the point's 16-bit numbers at once, as the low and the high half of 32 bits. */
function dotOfFour(query: Int16Array, i: number, pairs: Int32Array, pair: number): number {
  const first = pairs[pair] as number;
  const second = pairs[pair + 1] as number;
  return (
    (Math.imul(query[i] as number, (first << 16) >> 16) +
      Math.imul(query[i + 1] as number, first >> 16) +
      Math.imul(query[i + 2] as number, (second << 16) >> 16) +
      Math.imul(query[i + 3] as number, second >> 16)) |
    0
  );
}

/** A sparse query as a hash table by the low bits of its ids, which is many times quicker to ask than a Map. */
interface Table extends Vector {
  /** Both hold positions in the query, counted from 1. `next` chains the terms that share their low bits. */
  first: Uint16Array;
  next: Uint16Array;
  /** 1 where `first` has a position. */
  isTaken: Uint8Array;
}

const lowBits = 2 ** 15 - 1;

function tableOf({ ids, values }: Vector): Table {
  const [first, next] = [new Uint16Array(lowBits + 1), new Uint16Array(ids.length + 1)];
  const isTaken = new Uint8Array(lowBits + 1);
  ids.forEach((id, i) => {
    next[i + 1] = first[id & lowBits] as number;
    first[id & lowBits] = i + 1;
    isTaken[id & lowBits] = 1;
  });
  return { ids, values, first, next, isTaken };
}

/** Room for one file's positions, which every search shares, since a scorer never pauses. */
let scratch = new Int32Array();

/**
 * The positions of the ids that may be in the query, and then one past the end. Each is written down, and kept by
 * adding 1 or 0 to the count: the processor would often guess an `if` wrongly here, which costs more.
 */
function likelyPositions(isTaken: Uint8Array, ids: Uint32Array): Int32Array {
  if (scratch.length <= ids.length) scratch = new Int32Array(2 * ids.length + 1);
  const positions = scratch;
  let count = 0;
  let i = 0;
  for (; i + 4 <= ids.length; i += 4) {
    positions[count] = i;
    count += isTaken[(ids[i] as number) & lowBits] as number;
    positions[count] = i + 1;
    count += isTaken[(ids[i + 1] as number) & lowBits] as number;
    positions[count] = i + 2;
    count += isTaken[(ids[i + 2] as number) & lowBits] as number;
    positions[count] = i + 3;
    count += isTaken[(ids[i + 3] as number) & lowBits] as number;
  }
  // The last few are kept unchecked.
  while (i <= ids.length) positions[count++] = i++;
  return positions;
}

function scoreSparse(table: Table, { ends, ids, values }: Packed, scores: Int32Array): void {
  const { ids: wanted, values: weights, first, next, isTaken } = table;
  const positions = likelyPositions(isTaken, ids);
  for (let point = 0, nth = 0; point < ends.length; point++) {
    let score = 0;
    const end = (ends[point] as number) | 0;
    for (let i = positions[nth] as number; i < end; i = positions[++nth] as number) {
      const id = (ids[i] as number) | 0;
      let at = first[id & lowBits] as number;
      while (at !== 0 && ((wanted[at - 1] as number) | 0) !== id) at = next[at] as number;
      if (at !== 0) score = (score + (weights[at - 1] as number) * (values[i] as number)) | 0;
    }
    scores[point] = score;
  }
}
