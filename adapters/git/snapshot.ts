import { existsSync } from 'node:fs';
import { copyFile, lutimes, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { scratchOf, withScratch } from '../sandbox/scratch.js';
import { pathIn } from '../sandbox/workspace-files.js';
import type { Services } from '../services.js';
import { DamagedRecord, readRecord, unlessDamaged } from '../store/records.js';
import { entriesOf } from './entries.js';
import { GitError, type RawPath, Repository } from './git.js';
import { snapshotKeys, snapshotRecord } from './store-snapshot.js';

/** A snapshot in this worker's cache: a checkout with a single commit, which must never be written to. */
export interface Snapshot {
  id: string;
  dir: string;
}

const firstFileTime = Date.UTC(2000, 0, 1) / 1000;
const filling = new Map<string, Promise<void>>();

/** Fills the cache from the store if need be. Any number of processes may ask at once. */
export async function openSnapshot(id: string, services: Services): Promise<Snapshot> {
  const keys = snapshotKeys(id);
  const dir = join(services.cacheDir, 'snapshots', id);
  if (!existsSync(dir) && !filling.has(dir)) {
    filling.set(
      dir,
      fill(dir, keys, services).finally(() => filling.delete(dir)),
    );
  }
  await filling.get(dir);
  return { id, dir };
}

/** A throwaway repository that has the snapshot staged, and its commit as `base`. No agent can reach it. */
export function withPrivateRepository<T>(
  snapshot: Snapshot,
  use: (repository: Repository, base: string, scratch: string) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return withScratch(tmpdir(), async (scratch) => {
    const shared = join(snapshot.dir, '.git');
    const base = (await readFile(join(shared, 'refs/heads/main'), 'utf8')).trim();
    const repository = await Repository.init(join(scratch, 'git'), base);
    await writeFile(join(repository.gitDir, 'objects/info/alternates'), join(shared, 'objects'));
    await copyFile(join(shared, 'index'), join(repository.gitDir, 'index'));
    return use(repository.until(signal), base, scratch);
  });
}

function fill(dir: string, keys: { record: string; pack: string }, services: Services): Promise<void> {
  return withScratch(scratchOf(services), async (scratch) => {
    const [pack, draft] = [join(scratch, 'pack'), join(scratch, 'files')];
    const record = await readRecord(services.store, keys.record, snapshotRecord).catch(unlessDamaged);
    const isWhole =
      record &&
      (await services.store.download(keys.pack, pack)) &&
      (await checkOut(draft, pack, record.tree));
    if (!isWhole) {
      // With its record gone, the next checkout stores the snapshot again.
      await services.store.delete(keys.record);
      const remedy = 'A new run stores it again, as does `retrial resume` if its repository is at hand';
      throw new DamagedRecord(keys.pack, 'it is missing, or git cannot read it', remedy);
    }
    await mkdir(dirname(dir), { recursive: true });
    await rename(draft, dir).catch((error) => {
      if (!existsSync(dir)) throw error;
    });
  });
}

/** False where the pack is damaged. */
async function checkOut(dir: string, pack: string, tree: string): Promise<boolean> {
  const repository = (await Repository.init(join(dir, '.git'), tree)).over(dir);
  try {
    await repository.run(['index-pack', '--stdin'], { inputFile: pack });
  } catch (error) {
    // A full disk also makes git fail, and says nothing of the pack.
    if (error instanceof GitError && !/space|write|quota/i.test(error.message)) return false;
    throw error;
  }
  await repository.run(['update-ref', 'HEAD', await repository.line(['commit-tree', '-m', 'Base', tree])]);
  await repository.run(['read-tree', '--reset', '-u', 'HEAD']);
  // Each file gets a past second of its own, the same on every worker. git then sees an edit, or one file
  // moved over another, from the time alone.
  const date = ({ path }: { path: RawPath }, index: number): Promise<void> =>
    lutimes(pathIn(dir, path), firstFileTime + index, firstFileTime + index);
  await pMap(await entriesOf(repository, tree), date, { concurrency: 16 });
  await repository.run(['update-index', '-q', '--refresh']);
  return true;
}
