import type { Hit } from './hits.js';

/** What the look-ups found for a query. Hits are by content, each content's best first. The maps are by path. */
export interface Evidence {
  files: Hit[];
  chunks: Hit[];
  /** Scored in the units of `Query.definitions`. */
  definitions: Hit[];
  /** By embedding, scored from 0 to 1. */
  similar: Hit[];
  pathWords: ReadonlyMap<string, number>;
  mentions: ReadonlyMap<string, number>;
}

/** Each model has its own range of similarities, so they are measured from the last hit wanted up to the first. */
export function rescaled(hits: readonly Hit[], depth: number): Hit[] {
  const [top, floor] = [hits[0]?.score ?? 0, (hits[depth - 1]?.score ?? 1) - 1];
  return hits.map((hit) => ({ ...hit, score: (hit.score - floor) / (top - floor) }));
}
