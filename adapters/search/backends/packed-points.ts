import type { Chunk } from '../../../domain/search/chunks.js';
import { isSparse, type Point, type Vector } from '../../../domain/search/vectors.js';

/** A file's points laid end to end, which is how they are stored and scanned. */
export interface Packed extends Vector {
  chunks: Chunk[];
  ends: Uint32Array;
}

export function pack(points: readonly Point[]): Packed {
  let [idCount, valueCount] = [0, 0];
  for (const { ids, values } of points)
    [idCount, valueCount] = [idCount + ids.length, valueCount + values.length];
  const packed = {
    chunks: points.map(({ chunk }) => chunk),
    ends: new Uint32Array(points.length),
    ids: new Uint32Array(idCount),
    values: new Int16Array(valueCount),
  };
  points.forEach(({ ids, values }, position) => {
    const start = packed.ends[position - 1] ?? 0;
    if (idCount) packed.ids.set(ids, start);
    packed.values.set(values, start);
    packed.ends[position] = start + values.length;
  });
  return packed;
}

export function unpack({ chunks, ends, ids, values }: Packed): Point[] {
  return chunks.map((chunk, position) => {
    const range = [ends[position - 1] ?? 0, ends[position]] as const;
    return { chunk, ids: ids.subarray(...range), values: values.subarray(...range) };
  });
}

/** The dot product of the query with the point that spans `start` to `end`. */
export type Scorer = (packed: Packed, start: number, end: number) => number;

export function scorerFor(query: Vector): Scorer {
  return isSparse(query) ? sparseScorer(query) : denseScorer(query);
}

function denseScorer({ values: wanted }: Vector): Scorer {
  return ({ values }, start, end) => {
    let score = 0;
    for (let i = start; i < end; i++)
      score = (score + (values[i] as number) * (wanted[i - start] as number)) | 0;
    return score;
  };
}

/** Every term of a commit is looked up in the query, so this is a table by the id's low bits, and not a Map. */
function sparseScorer({ ids: wanted, values: weights }: Vector): Scorer {
  // Each holds a position in the query, counted from 1. `next` chains the terms that share their low bits.
  const [first, next] = [new Uint16Array(2 ** 16), new Uint16Array(wanted.length + 1)];
  wanted.forEach((id, i) => {
    next[i + 1] = first[id & 0xffff] as number;
    first[id & 0xffff] = i + 1;
  });
  return ({ ids, values }, start, end) => {
    let score = 0;
    for (let i = start; i < end; i++) {
      for (let at = first[(ids[i] as number) & 0xffff] as number; at !== 0; at = next[at] as number) {
        if (wanted[at - 1] === ids[i]) score += (weights[at - 1] as number) * (values[i] as number);
      }
    }
    return score;
  };
}
