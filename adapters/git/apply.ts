import type { Workspace } from '../sandbox/sandbox.js';
import { addEntries, addPlaceholders, entriesOf } from './entries.js';
import { type Fit, fitPatch } from './fit-patch.js';
import { fromRaw, type RawPath, type Repository, toRaw } from './git.js';
import { type Snapshot, withPrivateRepository } from './snapshot.js';

export interface Applied extends Fit {
  /** Every path that the patch adds, changes or deletes, excluded or not. A rename counts as both. */
  files: string[];
}

export interface ApplyOptions {
  /** Paths to leave as the workspace has them. */
  exclude?: (path: string) => boolean;
}

/**
 * Applies a patch to the snapshot's files, and writes those that it touches over whatever the workspace
 * has in their place. A patch that does not apply changes nothing. No command may be running.
 */
export function applyPatch(
  workspace: Workspace,
  snapshot: Snapshot,
  patch: Uint8Array,
  { exclude }: ApplyOptions = {},
): Promise<Applied> {
  return withPatched(snapshot, patch, (repository, tree, paths) =>
    overwrite(
      repository,
      workspace,
      tree,
      paths.filter((path) => !exclude?.(fromRaw(path))),
    ),
  );
}

/** What `applyPatch` would say. */
export function checkPatch(snapshot: Snapshot, patch: Uint8Array): Promise<Applied> {
  return withPatched(snapshot, patch);
}

/** Puts files back as the snapshot has them, and deletes those that it lacks. */
export function restoreFiles(workspace: Workspace, snapshot: Snapshot, paths: string[]): Promise<void> {
  return withPrivateRepository(snapshot, (repository, base) =>
    overwrite(repository, workspace, base, paths.map(toRaw)),
  );
}

function withPatched(
  snapshot: Snapshot,
  patch: Uint8Array,
  use?: (repository: Repository, tree: string, paths: RawPath[]) => Promise<void>,
): Promise<Applied> {
  return withPrivateRepository(snapshot, async (repository, base, scratch) => {
    const fit = await fitPatch(repository, base, scratch, patch);
    if (!fit.applied) return { ...fit, files: [] };
    const tree = await repository.line(['write-tree']);
    const paths = await repository.records(['diff-tree', '-r', '--name-only', '-z', base, tree]);
    await use?.(repository, tree, paths);
    return { ...fit, files: paths.map(fromRaw) };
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
