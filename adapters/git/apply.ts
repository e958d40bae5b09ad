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
}

interface Effect {
  applied: Applied;
  paths: RawPath[];
  plain: Map<RawPath, PlainFile>;
}

/** A case's hidden tests and reference are applied for every attempt. */
const effects = new LRUCache<string, Effect>({
  max: 500,
  maxSize: 32 * 2 ** 20,
  sizeCalculation: ({ plain }) => [...plain.values()].reduce((sum, { content }) => sum + content.length, 1),
});

/**
 * Applies a patch to the snapshot's files, and writes those that it touches over whatever the workspace
 * has in their place. A patch that does not apply changes nothing. No command may be running.
 */
export async function applyPatch(
  workspace: Workspace,
  snapshot: Snapshot,
  patch: Uint8Array,
  { exclude }: ApplyOptions = {},
): Promise<Applied> {
  const { applied, paths, plain } = await effectOf(snapshot, patch);
  const chosen = paths.filter((path) => !exclude?.(fromRaw(path)));
  const { written } = workspace.view;
  if (chosen.every((path) => plain.has(path) && isClear(written, path))) {
    for (const [path, file] of plain) if (!exclude?.(fromRaw(path))) await writePlain(written, path, file);
  } else {
    await withPrivateRepository(snapshot, async (repository, base, scratch) => {
      await fitPatch(repository, base, scratch, patch);
      await overwrite(repository, workspace, await repository.line(['write-tree']), chosen);
    });
  }
  return applied;
}

/** What `applyPatch` would say. */
export async function checkPatch(snapshot: Snapshot, patch: Uint8Array): Promise<Applied> {
  return (await effectOf(snapshot, patch)).applied;
}

async function effectOf(snapshot: Snapshot, patch: Uint8Array): Promise<Effect> {
  const key = `${snapshot.id} ${sha256(patch)}`;
  const effect = effects.get(key) ?? (await tryPatch(snapshot, patch));
  effects.set(key, effect);
  return effect;
}

function tryPatch(snapshot: Snapshot, patch: Uint8Array): Promise<Effect> {
  return withPrivateRepository(snapshot, async (repository, base, scratch) => {
    const fit = await fitPatch(repository, base, scratch, patch);
    const entries = fit.applied ? await changedEntries(repository, base) : [];
    const paths = entries.map(({ path }) => path);
    return {
      applied: { ...fit, files: paths.map(fromRaw) },
      paths,
      plain: await readPlain(repository, entries),
    };
  });
}

/** A checkout from an index of just these paths to a tree of just these paths, since git follows no link in one. */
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
