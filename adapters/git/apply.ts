import { LRUCache } from 'lru-cache';
import type { FileEntry, Sandbox } from '../sandbox/sandbox.js';
import { sha256 } from '../store/keys.js';
import { changedEntries, deletedMode, type Entry } from './entries.js';
import { type Fit, fitPatch } from './fit-patch.js';
import { fromRaw, type RawPath, type Repository } from './git.js';
import { type Snapshot, withPrivateRepository } from './snapshot.js';

export interface Applied extends Fit {
  /** Every path that the patch adds, changes or deletes, excluded or not. A rename counts as both. */
  files: string[];
}

export interface ApplyOptions {
  /** Paths to leave as the workspace has them. */
  exclude?: (path: string) => boolean;
  /** What to write in place of some of the patch's regular files. */
  contents?: ReadonlyMap<string, Buffer>;
  signal?: AbortSignal;
}

/** What a patch does to a snapshot. */
interface Effect {
  applied: Applied;
  written: FileEntry[];
  deleted: RawPath[];
}

const typeOfMode: Record<string, FileEntry['type']> = {
  '100644': 'file',
  '100755': 'executable',
  '120000': 'link',
};

/** Cached, because a case's hidden tests and reference are applied for every attempt. */
const effects = new LRUCache<string, Effect>({
  max: 500,
  maxSize: 32 * 2 ** 20,
  sizeCalculation: ({ written }) => written.reduce((sum, { content }) => sum + content.length + 200, 1),
});

/**
 * Applies a patch to the snapshot's files, and writes those that it touches over whatever the workspace has in
 * their place. It ends the sandbox's processes. A patch that does not apply changes nothing.
 */
export async function applyPatch(
  sandbox: Sandbox,
  snapshot: Snapshot,
  patch: Uint8Array,
  { exclude, contents, signal }: ApplyOptions = {},
): Promise<Applied> {
  const { applied, written, deleted } = await effectOf(snapshot, patch, signal);
  const isChosen = (path: RawPath): boolean => !exclude?.(fromRaw(path));
  const files = written
    .filter(({ path }) => isChosen(path))
    .map((file) => {
      const content = file.type === 'link' ? undefined : contents?.get(fromRaw(file.path));
      return content ? { ...file, content } : file;
    });
  await sandbox.putFiles(files, { remove: deleted.filter(isChosen), signal });
  return applied;
}

/** What `applyPatch` would say. */
export async function checkPatch(snapshot: Snapshot, patch: Uint8Array): Promise<Applied> {
  return (await effectOf(snapshot, patch)).applied;
}

/** The content of each regular file that the patch writes. None if it does not apply. */
export async function patchedFiles(
  snapshot: Snapshot,
  patch: Uint8Array,
  signal?: AbortSignal,
): Promise<Map<string, Buffer>> {
  const regular = (await effectOf(snapshot, patch, signal)).written.filter(({ type }) => type !== 'link');
  return new Map(regular.map(({ path, content }) => [fromRaw(path), content]));
}

async function effectOf(snapshot: Snapshot, patch: Uint8Array, signal?: AbortSignal): Promise<Effect> {
  const key = `${snapshot.id} ${sha256(patch)}`;
  const effect = effects.get(key) ?? (await tryPatch(snapshot, patch, signal));
  // A failure is not kept, since its cause may be the machine and not the patch.
  if (effect.applied.applied) effects.set(key, effect);
  return effect;
}

function tryPatch(snapshot: Snapshot, patch: Uint8Array, signal?: AbortSignal): Promise<Effect> {
  const measure = async (repository: Repository, base: string, scratch: string) => {
    const fit = await fitPatch(repository, base, scratch, patch);
    const entries = fit.applied ? await changedEntries(repository, base) : [];
    return {
      applied: { ...fit, files: entries.map(({ path }) => fromRaw(path)) },
      written: await readEntries(repository, entries),
      deleted: entries.filter(({ mode }) => mode === deletedMode).map(({ path }) => path),
    };
  };
  return withPrivateRepository(snapshot, measure, signal);
}

/** The files and links among the entries, with their content. */
async function readEntries(repository: Repository, entries: Entry[]): Promise<FileEntry[]> {
  const blobs = entries.filter(({ mode }) => mode in typeOfMode);
  if (blobs.length === 0) return [];
  const input = blobs.map(({ hash }) => `${hash}\n`).join('');
  const all = await repository.run(['cat-file', '--batch=%(objectsize)', '--buffer'], { input });
  let at = 0;
  return blobs.map(({ path, mode }) => {
    const start = all.indexOf('\n', at) + 1;
    const end = start + Number(all.toString('latin1', at, start));
    at = end + 1;
    return { path, type: typeOfMode[mode] ?? 'file', content: all.subarray(start, end) };
  });
}
