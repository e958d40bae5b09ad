/** A layer is a folder that one worker makes and every worker reuses, such as a project's installed dependencies. */
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readdir, rename, stat, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { execa } from 'execa';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { z } from 'zod';
import { contentHash } from '../../domain/suite/fields.js';
import { scratchOf, withScratch } from '../sandbox/scratch.js';
import type { Services } from '../services.js';
import { keys } from './keys.js';
import { once } from './once.js';
import { DamagedRecord, readRecord, storeConcurrency, unlessDamaged } from './records.js';

const layerRecord = z.object({ format: z.literal(1), archive: contentHash });

/** An attempt that opened a layer this lately may still be working on its files. */
const inUseMs = 24 * 3600_000;

/** The layers whose use this process has noted lately, by their folders. */
const noted = new LRUCache<string, true>({ max: 1000, ttl: 3600_000 });

export async function hasLayer({ cacheDir, store }: Services, id: string): Promise<boolean> {
  return existsSync(join(cacheDir, 'layers', id)) || store.has(keys.layer(id, 'layer.json'));
}

/**
 * The layer's folder in this machine's cache, whose files must never be changed. If no worker has made it yet, `make`
 * fills an empty folder, while the other workers wait.
 */
export async function openLayer(
  services: Services,
  id: string,
  make: (folder: string) => Promise<void>,
  signal: AbortSignal,
): Promise<string> {
  const { store } = services;
  const dir = join(services.cacheDir, 'layers', id);
  if (!noted.has(dir)) await store.put(keys.layer(id, 'used'), new Date().toISOString());
  noted.set(dir, true, { noUpdateTTL: true });
  if (existsSync(dir)) {
    await utimes(dir, new Date(), new Date());
    return dir;
  }
  // A layer can be made again, so a damaged record must not block it for good.
  await readRecord(store, keys.layer(id, 'layer.json'), layerRecord).catch(async (error: unknown) => {
    unlessDamaged(error);
    await store.delete(keys.layer(id, 'layer.json'));
  });
  await withScratch(scratchOf(services), async (scratch) => {
    const [draft, archive] = [join(scratch, 'layer'), join(scratch, 'files.tar')];
    const makeAndStore = async () => {
      await mkdir(draft);
      await make(draft);
      await execa('tar', ['-cf', archive, '-C', draft, '.']);
      await store.upload(keys.layer(id, 'files.tar'), archive);
      return { format: 1 as const, archive: await hashOf(archive) };
    };
    const record = await once(store, keys.layer(id, 'layer.json'), layerRecord, makeAndStore, { signal });
    if (!existsSync(draft) && !existsSync(dir)) {
      if (
        !(await store.download(keys.layer(id, 'files.tar'), archive)) ||
        (await hashOf(archive)) !== record.archive
      ) {
        await store.delete(keys.layer(id, 'layer.json'));
        throw new DamagedRecord(
          keys.layer(id, 'files.tar'),
          'it does not match its hash',
          'The next attempt makes it again',
        );
      }
      await mkdir(draft);
      await execa('tar', ['-xf', archive, '--no-same-owner', '-C', draft]);
      await utimes(draft, new Date(), new Date());
    }
    await publish(draft, dir);
  });
  return dir;
}

/** Gives a finished folder its name in the cache, unless another process got there first. */
export async function publish(draft: string, dir: string): Promise<void> {
  await mkdir(dirname(dir), { recursive: true });
  await rename(draft, dir).catch((error: unknown) => {
    if (!existsSync(dir)) throw error;
  });
}

/** Deletes the layers that nothing has used since that time, and returns their ids. One that is needed again is made again. */
export async function pruneLayers(services: Services, before: string, dryRun = false): Promise<string[]> {
  const { store } = services;
  if (!dryRun) await pruneUnpacked(services, Math.min(Date.parse(before), Date.now() - inUseMs));
  const prune = async (id: string) => {
    const used = (await store.get(keys.layer(id, 'used')))?.toString();
    if (used === undefined || used >= before) return [];
    // The record goes first, so that nobody looks for files that are gone, and the time last, so that a prune that is
    // cut short finds the layer again.
    const [first, last] = [keys.layer(id, 'layer.json'), keys.layer(id, 'used')];
    const rest = (await store.list(`${keys.layers}${id}/`)).filter((key) => key !== first && key !== last);
    for (const key of dryRun ? [] : [first, ...rest, last]) await store.delete(key);
    return [id];
  };
  return (await pMap(await store.folders(keys.layers), prune, { concurrency: storeConcurrency })).flat();
}

/** This machine's unpacked copies, which take more room than the store's. A folder's time is that of its last use. */
async function pruneUnpacked(services: Services, beforeMs: number): Promise<void> {
  const parent = join(services.cacheDir, 'layers');
  for (const id of existsSync(parent) ? await readdir(parent) : []) {
    if ((await stat(join(parent, id))).mtimeMs >= beforeMs) continue;
    // Moved away first, so that a prune that is cut short leaves no half of a layer to be used.
    await withScratch(scratchOf(services), (scratch) => rename(join(parent, id), join(scratch, id)));
  }
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}
