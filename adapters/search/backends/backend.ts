import { Fault } from '../../../domain/orchestration/faults.js';
import type { Hit } from '../../../domain/search/hits.js';
import type { Content } from '../../../domain/search/manifest.js';
import type { Point, Vector } from '../../../domain/search/vectors.js';

export interface Entry {
  key: string;
  points: Point[];
}

/**
 * Keeps vectors by the content that they came from, on a shelf for each kind, and takes dot products.
 * It knows nothing of commits and keeps no statistics: a search names the contents that it may see.
 */
export interface Backend {
  readonly name: string;
  /** The contents for which this backend is missing some or all points. */
  lacking(shelf: string, contents: readonly Content[]): Promise<Content[]>;
  put(shelf: string, entries: readonly Entry[]): Promise<void>;
  /**
   * The `limit` best points with a score above zero, and any that tie with the last, best first.
   * Throws `incomplete` sooner than answer from a part of the contents.
   */
  best(shelf: string, contents: readonly Content[], query: Vector, limit: number): Promise<Hit[]>;
  /** Deletes all but these keys of these shelves. */
  keepOnly(live: ReadonlyMap<string, ReadonlySet<string>>): Promise<void>;
}

export function incomplete({ name }: Backend): Fault {
  return new Fault(
    'infrastructure',
    `Part of the index has gone from ${name} since it was opened. Opening it again will restore it.`,
  );
}
