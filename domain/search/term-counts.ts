import { rarity } from './bm25.js';
import { termId } from './vectors.js';

/**
 * How many of one commit's files hold each term. The counts are per commit, so indexing another commit never
 * changes this one's ranking.
 */
export class TermCounts {
  constructor(
    private readonly files: number,
    /** Ascending ids, then their counts. Terms of a single file, which are most, are left out. */
    private readonly table: Uint32Array,
  ) {}

  static tableOf(counts: ReadonlyMap<number, number>): Uint32Array {
    const ids = Uint32Array.from([...counts.keys()].filter((id) => counts.get(id) !== 1)).sort();
    const table = new Uint32Array(2 * ids.length);
    table.set(ids);
    table.set(
      ids.map((id) => counts.get(id) ?? 0),
      ids.length,
    );
    return table;
  }

  count(term: string): number {
    const [id, size] = [termId(term), this.table.length / 2];
    let [low, high] = [0, size];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.table[middle] as number) < id) low = middle + 1;
      else high = middle;
    }
    return low < size && this.table[low] === id ? (this.table[size + low] as number) : 1;
  }

  rarity(term: string): number {
    return rarity(this.files, this.count(term));
  }
}
