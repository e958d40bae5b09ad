import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { type IndexSummary, indexSummary, type Manifest, manifest } from '../../domain/search/manifest.js';
import { readRecord, storeConcurrency } from '../store/records.js';
import type { Store } from '../store/store.js';

const folder = 'search/indexes/';
const manifestKey = (id: string): string => `${folder}${id}/manifest.json`;
const summaryKey = (id: string): string => `${folder}${id}/summary.json`;

/** The store's record of its indexes. A manifest is written only when all that it names is in place. */
export class Catalogue {
  constructor(private readonly store: Store) {}

  manifest(id: string): Promise<Manifest | undefined> {
    return readRecord(this.store, manifestKey(id), manifest);
  }

  putManifest(id: string, value: Manifest): Promise<void> {
    return this.store.put(manifestKey(id), JSON.stringify(value));
  }

  putSummary(summary: IndexSummary): Promise<void> {
    return this.store.put(summaryKey(summary.id), JSON.stringify(summary));
  }

  /** The most recently used first. */
  async summaries(): Promise<IndexSummary[]> {
    const read = (id: string) => readRecord(this.store, summaryKey(id), indexSummary);
    const found = await pMap(await this.store.folders(folder), read, { concurrency: storeConcurrency });
    return found.filter((summary) => summary !== undefined).sort((a, b) => b.usedAt.localeCompare(a.usedAt));
  }

  async delete(id: string): Promise<void> {
    await this.store.delete(manifestKey(id));
    await this.store.delete(summaryKey(id));
  }

  /**
   * An id for this store, put in its Qdrant collections' names, so that stores which share a server each prune
   * only their own.
   */
  async owner(): Promise<string> {
    const key = 'search/owner';
    if (!(await this.store.has(key))) await this.store.putIfAbsent(key, randomUUID().slice(0, 8));
    return String(await this.store.get(key));
  }
}
