import { LRUCache } from 'lru-cache';
import type { Chunk } from '../../../domain/search/chunks.js';
import { bestOf, type Hit } from '../../../domain/search/hits.js';
import type { Content } from '../../../domain/search/manifest.js';
import type { Vector } from '../../../domain/search/vectors.js';
import { batches } from '../batches.js';
import { aligned, bytesOf, type Database } from '../database.js';
import { pacer } from '../pacer.js';
import { type Backend, type Entry, incomplete } from './backend.js';
import { scorerFor } from './dot-products.js';
import { type Packed, pack } from './packed-points.js';

/** What is known of an entry without loading it. `packs` name where the store keeps its embeddings. */
export interface Holding {
  points: number;
  packs: string[];
}

type Row = [chunks: string, ends: ArrayBuffer, ids: ArrayBuffer, values: ArrayBuffer];

type View = { key: string; packed: Packed }[][];

const filesPerTurn = 100;
const mostLoadedBytes = 2 ** 30;
const chunkBytes = 100;

/**
 * The embedded backend, and the cache that Qdrant is filled from. A search scans its commit's points in
 * memory: an inverted index would have to be rebuilt for each commit, or filtered for it in each query.
 */
export class SqliteBackend implements Backend {
  readonly name = 'SQLite';
  private readonly loaded = new LRUCache<string, Packed>({
    maxSize: mostLoadedBytes,
    sizeCalculation: ({ ids, values, chunks }) =>
      ids.byteLength + values.byteLength + chunks.length * chunkBytes,
  });
  /**
   * Cached by list: an open index passes the same lists with every query, and looking up their points again
   * would take a third of the query's time.
   */
  private views = new WeakMap<readonly Content[], { shelf: string; view: View }>();
  private readonly select: Database.Statement;

  constructor(private readonly database: Database.Database) {
    this.select = database
      .prepare('SELECT chunks, ends, ids, vals FROM points WHERE shelf = ? AND key = ?')
      .raw();
  }

  holdings(shelf: string, contents: readonly { key: string }[]): Map<string, Holding> {
    const rows = this.database
      .prepare(
        'SELECT key, count, packs FROM points WHERE shelf = ? AND key IN (SELECT value FROM json_each(?))',
      )
      .raw()
      .all([shelf, JSON.stringify(contents.map(({ key }) => key))]) as [string, number, string][];
    return new Map(rows.map(([key, points, packs]) => [key, { points, packs: JSON.parse(packs) }]));
  }

  async lacking(shelf: string, contents: readonly Content[]): Promise<Content[]> {
    const held = this.holdings(shelf, contents);
    return contents.filter(({ key, points }) => held.get(key)?.points !== points);
  }

  async put(shelf: string, entries: readonly (Entry & { packs?: string[] })[]): Promise<void> {
    const insert = this.database.prepare('REPLACE INTO points VALUES (?, ?, ?, ?, ?, ?, ?, ?)');
    this.database.transaction(() => {
      for (const { key, points, packs = [] } of entries) {
        const { chunks, ends, ids, values } = pack(points);
        const texts = [JSON.stringify(packs), JSON.stringify(chunks)];
        insert.run([shelf, key, points.length, ...texts, ...[ends, ids, values].map(bytesOf)]);
        this.loaded.delete(`${shelf}/${key}`);
      }
    })();
  }

  /** Straight from the disk, for a single use. */
  read(shelf: string, key: string): Packed {
    const row = this.select.get([shelf, key]) as Row | undefined;
    if (!row) throw incomplete(this);
    const [chunks, ends, ids, values] = row;
    return {
      chunks: JSON.parse(chunks),
      ends: new Uint32Array(aligned(ends)),
      ids: new Uint32Array(aligned(ids)),
      values: new Int16Array(aligned(values)),
    };
  }

  async best(shelf: string, contents: readonly Content[], query: Vector, limit: number): Promise<Hit[]> {
    const [scoreInto, pause] = [scorerFor(query), pacer()];
    let scores = new Int32Array();
    let hits: Hit[] = [];
    let [least, trimAt] = [1, 2 * limit];
    for (const batch of await this.view(shelf, contents)) {
      await pause();
      for (const { key, packed } of batch) {
        const { chunks } = packed;
        if (scores.length < chunks.length) scores = new Int32Array(chunks.length);
        scoreInto(packed, scores);
        for (let position = 0; position < chunks.length; position++) {
          const score = scores[position] as number;
          if (score >= least) hits.push({ key, chunk: chunks[position] as Chunk, score });
        }
      }
      if (hits.length > trimAt) {
        hits = bestOf(hits, limit);
        [least, trimAt] = [hits.at(-1)?.score ?? least, 2 * hits.length];
      }
    }
    return bestOf(hits, limit);
  }

  async keepOnly(live: ReadonlyMap<string, ReadonlySet<string>>): Promise<void> {
    const shelves = this.database.prepare('SELECT DISTINCT shelf FROM points').pluck().all() as string[];
    const remove = this.database.prepare(
      'DELETE FROM points WHERE shelf = ? AND key NOT IN (SELECT value FROM json_each(?))',
    );
    for (const shelf of shelves) remove.run([shelf, JSON.stringify([...(live.get(shelf) ?? [])])]);
    this.loaded.clear();
    this.views = new WeakMap();
  }

  private async view(shelf: string, contents: readonly Content[]): Promise<View> {
    const known = this.views.get(contents);
    if (known?.shelf === shelf) return known.view;
    const [view, pause] = [[] as View, pacer()];
    for (const batch of batches(contents, filesPerTurn)) {
      await pause();
      view.push(batch.map(({ key }) => ({ key, packed: this.load(shelf, key) })));
    }
    this.views.set(contents, { shelf, view });
    return view;
  }

  private load(shelf: string, key: string): Packed {
    const name = `${shelf}/${key}`;
    let packed = this.loaded.get(name);
    if (!packed) {
      packed = this.read(shelf, key);
      this.loaded.set(name, packed);
    }
    return packed;
  }
}
