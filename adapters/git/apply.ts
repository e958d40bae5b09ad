import { LRUCache } from 'lru-cache';
import type { Workspace } from '../sandbox/sandbox.js';
import { sha256 } from '../store/keys.js';
import { addEntries, addPlaceholders, changedEntries, entriesOf } from './entries.js';
import { type Fit, fitPatch } from './fit-patch.js';
import { fromRaw, type RawPath, type Repository } from './git.js';
import { isClear, type PlainFile, readPlain, writePlain } from './plain-files.js';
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

interface Effect {
  applied: Applied;
  paths: RawPath[];
  plain: Map<RawPath, PlainFile>;
}

/** Past this many files, git writes them sooner than Node does. */
const mostDirect = 500;

/** Cached, because a case's hidden tests and reference are applied for every attempt. */
const effects = new LRUCache<string, Effect>({
  max: 500,
  maxSize: 32 * 2 ** 20,
  sizeCalculation: ({ plain }) =>
    [...plain.values()].reduce((sum, { content }) => sum + content.length + 200, 1),
});

/**
 * Applies a patch to the snapshot's files, and writes those that it touches over whatever the workspace
 * has in their place. A patch that does not apply changes nothing. No command may be running.
 */
export async function applyPatch(
  workspace: Workspace,
  snapshot: Snapshot,
  patch: Uint8Array,
  { exclude, contents, signal }: ApplyOptions = {},
): Promise<Applied> {
  const { applied, paths, plain } = await effectOf(snapshot, patch, signal);
  const chosen = paths.filter((path) => !exclude?.(fromRaw(path)));
  const { written } = workspace.view;
  const isDirect =
    chosen.length <= mostDirect && chosen.every((path) => plain.has(path) && isClear(written, path));
  if (!isDirect) {
    const checkOut = async (repository: Repository, base: string, scratch: string) => {
      await fitPatch(repository, base, scratch, patch);
      await overwrite(repository, workspace, await repository.line(['write-tree']), chosen);
    };
    await withPrivateRepository(snapshot, checkOut, signal);
  }
  for (const path of chosen) {
    const [file, content] = [plain.get(path), contents?.get(fromRaw(path))];
    if (file && (isDirect || content))
      await writePlain(written, path, { ...file, content: content ?? file.content });
  }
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
  const { plain } = await effectOf(snapshot, patch, signal);
  return new Map([...plain].map(([path, { content }]) => [fromRaw(path), content]));
}

async function effectOf(snapshot: Snapshot, patch: Uint8Array, signal?: AbortSignal): Promise<Effect> {
  const key = `${snapshot.id} ${sha256(patch)}`;
  const effect = effects.get(key) ?? (await tryPatch(snapshot, patch, signal));
  effects.set(key, effect);
  return effect;
}

function tryPatch(snapshot: Snapshot, patch: Uint8Array, signal?: AbortSignal): Promise<Effect> {
  const measure = async (repository: Repository, base: string, scratch: string) => {
    const fit = await fitPatch(repository, base, scratch, patch);
    const entries = fit.applied ? await changedEntries(repository, base) : [];
    const paths = entries.map(({ path }) => path);
    return {
      applied: { ...fit, files: paths.map(fromRaw) },
      paths,
      plain: await readPlain(repository, entries),
    };
  };
  return withPrivateRepository(snapshot, measure, signal);
}

/**
 * Writes the changed paths by a git checkout between two trees that hold only those paths. A checkout never
 * follows a symbolic link, so nothing outside the workspace can be written.
 */
async function overwrite(
  repository: Repository,
  { view }: Workspace,
  tree: string,
  paths: RawPath[],
): Promise<void> {
  if (paths.length === 0) return;
  const absent = new Set(paths);
  const present = (await entriesOf(repository, tree)).filter(({ path }) => absent.delete(path));
  await repository.run(['read-tree', '--empty']);
  await addEntries(repository, present);
  const wanted = await repository.line(['write-tree']);
  if (absent.size > 0) await addPlaceholders(repository, [...absent]);
  await repository.over(view).run(['read-tree', '--reset', '-u', wanted]);
}
