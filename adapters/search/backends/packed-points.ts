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

function sparseScorer(query: Vector): Scorer {
  const weights = new Map(Array.from(query.ids, (id, i) => [id | 0, query.values[i] ?? 0]));
  // Most of a commit's terms are not in the query, and this tells so much sooner than the map can.
  const maybe = new Uint8Array(2 ** 16);
  for (const id of query.ids) maybe[id & 0xffff] = 1;
  return ({ ids, values }, start, end) => {
    let score = 0;
    for (let i = start; i < end; i++) {
      const id = ids[i] as number;
      if (maybe[id & 0xffff]) score += (weights.get(id | 0) ?? 0) * (values[i] as number);
    }
    return score;
  };
}
