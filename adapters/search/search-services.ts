import { join } from 'node:path';
import type { Env } from '../../domain/env.js';
import { withLock } from '../programs/lock.js';
import type { Services } from '../services.js';
import type { Backend } from './backends/backend.js';
import { SqliteBackend } from './backends/sqlite.js';
import { Catalogue } from './catalogue.js';
import { openDatabase } from './database.js';
import { Packs } from './embeddings/packs.js';

export interface SearchServices {
  readonly catalogue: Catalogue;
  readonly packs: Packs;
  /** Where files are indexed first, whichever backend is searched. */
  readonly local: SqliteBackend;
  readonly backend: Backend;
  /** One writer at a time on a machine, so that a commit reuses what the one before it paid for. */
  exclusively<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T>;
}

const opened = new WeakMap<Services, Promise<SearchServices>>();

export function searchServicesOf(services: Services): Promise<SearchServices> {
  const opening = opened.get(services) ?? open(services);
  opened.set(services, opening);
  opening.catch(() => opened.delete(services));
  return opening;
}

async function open({ env, store, cacheDir }: Services): Promise<SearchServices> {
  const folder = join(cacheDir, 'search');
  const database = await openDatabase(folder);
  const [catalogue, local] = [new Catalogue(store), new SqliteBackend(database)];
  const url = env.QDRANT_URL?.trim();
  return {
    catalogue,
    packs: new Packs(store, database),
    local,
    backend: url ? await openQdrant(url, env, catalogue) : local,
    exclusively: (work, signal) => withLock(join(folder, 'write.lock'), work, signal),
  };
}

async function openQdrant(url: string, env: Env, catalogue: Catalogue): Promise<Backend> {
  const apiKey = env.QDRANT_API_KEY?.trim() || undefined;
  const { QdrantBackend } = await import('./backends/qdrant.js');
  return QdrantBackend.connect(url, apiKey, `retrial-${await catalogue.owner()}-`, env);
}
