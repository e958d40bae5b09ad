import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Vector } from '../../../domain/search/vectors.js';
import { readRecord } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import { aligned, bytesOf, type Database } from '../database.js';

/** From the hash of each embedded text to its vector, in base64. */
const packRecord = z.object({ format: z.literal(1), vectors: z.record(z.string(), z.string()) });

const root = 'search/embeddings/';

export interface Stored {
  vector: Vector;
  pack: string;
}

/**
 * Embeddings cost time or money, so each batch goes to the store, as a pack, before anything relies on it.
 * This machine's database only mirrors the packs. A pack is named by its key.
 */
export class Packs {
  private readonly select: Database.Statement;

  constructor(
    private readonly store: Store,
    private readonly database: Database.Database,
  ) {
    this.select = database
      .prepare('SELECT pack, vals FROM embeddings WHERE space = ? AND text = ? ORDER BY pack')
      .raw();
  }

  list(): Promise<string[]> {
    return this.store.list(root);
  }

  /** Makes the mirror of one space agree with the store. */
  async mirror(space: string, signal: AbortSignal): Promise<void> {
    const stored = await this.list();
    this.forgetAllBut(stored);
    const mirrored = new Set(this.database.prepare('SELECT DISTINCT pack FROM embeddings').pluck().all());
    for (const pack of stored.filter((key) => key.startsWith(`${root}${space}/`) && !mirrored.has(key))) {
      signal.throwIfAborted();
      const record = await readRecord(this.store, pack, packRecord);
      this.remember(space, pack, record?.vectors ?? {});
    }
  }

  find(space: string, textHash: string): Stored | undefined {
    const row = this.select.get([space, textHash]) as [string, ArrayBuffer] | undefined;
    return (
      row && { pack: row[0], vector: { ids: new Uint32Array(), values: new Int16Array(aligned(row[1])) } }
    );
  }

  async add(space: string, byTextHash: ReadonlyMap<string, Vector>): Promise<void> {
    const pack = `${root}${space}/${Date.now()}-${randomUUID().slice(0, 8)}.json`;
    const encoded = [...byTextHash].map(([hash, { values }]) => [hash, bytesOf(values).toString('base64')]);
    const vectors = Object.fromEntries(encoded);
    await this.store.put(pack, JSON.stringify({ format: 1, vectors }));
    this.remember(space, pack, vectors);
  }

  /**
   * Deletes the packs that no index uses. Those written since `cutoff` stay, since an unfinished index may still
   * resume from them.
   */
  async deleteUnused(used: ReadonlySet<string>, cutoff: number): Promise<void> {
    for (const pack of await this.list()) {
      const writtenAt = Number.parseInt(pack.slice(pack.lastIndexOf('/') + 1), 10);
      if (!used.has(pack) && writtenAt <= cutoff) await this.store.delete(pack);
    }
    this.forgetAllBut(await this.list());
  }

  private forgetAllBut(packs: string[]): void {
    const statement = 'DELETE FROM embeddings WHERE pack NOT IN (SELECT value FROM json_each(?))';
    this.database.prepare(statement).run([JSON.stringify(packs)]);
  }

  private remember(space: string, pack: string, vectors: Record<string, string>): void {
    const insert = this.database.prepare('REPLACE INTO embeddings VALUES (?, ?, ?, ?)');
    this.database.transaction(() => {
      for (const [hash, vector] of Object.entries(vectors))
        insert.run([pack, space, hash, Buffer.from(vector, 'base64')]);
    })();
  }
}
