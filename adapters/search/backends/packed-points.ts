import type { Chunk } from '../../../domain/search/chunks.js';
import type { Point, Vector } from '../../../domain/search/vectors.js';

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
