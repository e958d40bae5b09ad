import { realpath, writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { Fault } from '../../domain/orchestration/faults.js';
import { isInside } from '../paths.js';
import { scratchOf, withScratch } from '../sandbox/scratch.js';
import type { Services } from '../services.js';
import { stage, unstage, untracked } from './entries.js';
import { Repository, toRaw } from './git.js';
import { type GitContext, isUrl, lookUp, sourceGit, withCommit } from './source.js';
import { packTree, stageSubmodules } from './submodules.js';

export const snapshotRecord = z.object({ format: z.literal(1), tree: z.string().regex(/^[0-9a-f]+$/) });

/** Where people keep API keys, as ignore patterns. Templates and test settings hold none. */
const keyFiles = [
  '.env',
  '.env.*',
  '.envrc',
  '!.env.example',
  '!.env.sample',
  '!.env.template',
  '!.env.test',
];

/** The record is written last, so a snapshot that has one is whole. */
export function snapshotKeys(id: string): { record: string; pack: string } {
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(id)) throw new Error(`${JSON.stringify(id)} is not a full hash`);
  return { record: `snapshots/${id}.json`, pack: `snapshots/${id}.pack` };
}

function hasSnapshot(id: string, { store }: Services): Promise<boolean> {
  return store.has(snapshotKeys(id).record);
}

/** Stores the files of one commit and its submodules, and no history. The snapshot's id is the commit's full hash. */
export async function storeCommit(
  source: string,
  commit: string,
  services: Services,
  signal?: AbortSignal,
): Promise<void> {
  if (await hasSnapshot(commit, services)) return;
  const gitContext = { env: services.env, signal };
  await withCommit(source, commit, gitContext, async (gitDir) => {
    if (!(await lookUp(gitDir, [commit], gitContext)).has(commit)) {
      throw new Fault('permanent', `The repository has no commit ${commit}`);
    }
    if (await hasSubmodules(gitDir, commit, gitContext)) {
      const keep = (tree: string, from: string) => storeTree(commit, tree, from, services, { env: {} });
      return assemble({ source, gitDir, commit, leaveOut: [], submodules: true }, services, gitContext, keep);
    }
    await storeTree(commit, await treeOf(gitDir, commit, gitContext), gitDir, services, gitContext);
  });
}

export interface Adjustments {
  /** Files of a local repository to do without, such as the answers to cases kept in it. */
  leaveOut: string[];
  submodules: boolean;
}

/**
 * Stores a commit whose snapshot is not just its own tree, and returns the snapshot's id. Undefined where
 * `storeCommit` would give the same, or where only a download could tell.
 */
export async function storeAdjustedCommit(
  source: string,
  commit: string,
  { leaveOut, submodules }: Adjustments,
  services: Services,
): Promise<string | undefined> {
  if (isUrl(source) && submodules) return undefined;
  const paths = isUrl(source) ? [] : await relativeTo(await real(source), leaveOut);
  return withCommit(source, commit, services, async (gitDir) => {
    const isNested = await hasSubmodules(gitDir, commit, services);
    if (paths.length === 0 && !isNested) return undefined;
    const parts = { source, gitDir, commit, leaveOut: paths, submodules };
    return assemble(parts, services, services, async (tree, from) => {
      if (!isNested && tree === (await treeOf(gitDir, commit, services))) return undefined;
      if (!(await hasSnapshot(tree, services))) await storeTree(tree, tree, from, services, { env: {} });
      return tree;
    });
  });
}

async function treeOf(gitDir: string, commit: string, gitContext: GitContext): Promise<string> {
  return (await sourceGit(gitDir, ['rev-parse', `${commit}^{tree}`], gitContext)).toString().trim();
}

async function hasSubmodules(gitDir: string, commit: string, gitContext: GitContext): Promise<boolean> {
  return (await sourceGit(gitDir, ['ls-tree', '--full-tree', commit, '.gitmodules'], gitContext)).length > 0;
}

/** Builds the adjusted tree in a repository of its own, which lasts as long as `use` does. */
function assemble<T>(
  {
    source,
    gitDir,
    commit,
    leaveOut,
    submodules,
  }: Record<'source' | 'gitDir' | 'commit', string> & Adjustments,
  services: Services,
  gitContext: GitContext,
  use: (tree: string, gitDir: string) => Promise<T>,
): Promise<T> {
  return withScratch(scratchOf(services), async (scratch) => {
    const repository = await Repository.init(scratch, commit);
    const objects = await sourceGit(
      gitDir,
      ['rev-parse', '--path-format=absolute', '--git-path', 'objects'],
      gitContext,
    );
    await writeFile(join(scratch, 'objects/info/alternates'), objects);
    await repository.run(['read-tree', commit]);
    if (submodules)
      await stageSubmodules(repository, { source, gitDir, tree: commit, prefix: '' }, gitContext);
    await unstage(repository, leaveOut.map(toRaw));
    return use(await repository.line(['write-tree']), scratch);
  });
}

/**
 * Stores every file of a plain folder, ignored or not, except `.git` folders, Retrial's own state, `.env`
 * files and the paths in `leaveOut`. Returns the snapshot's id, which follows from the content.
 */
export function storeFolder(folder: string, services: Services, leaveOut: string[] = []): Promise<string> {
  return withScratch(scratchOf(services), async (scratch) => {
    const root = await real(folder);
    const paths = await relativeTo(root, [services.home, services.store.location, ...leaveOut]);
    const excluded = [...keyFiles, ...paths.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}`)].map(
      (pattern) => `--exclude=${pattern}`,
    );
    const repository = (await Repository.init(scratch)).over(root);
    await stage(repository, await untracked(repository, excluded));
    const tree = await repository.line(['write-tree']);
    if (!(await hasSnapshot(tree, services))) await storeTree(tree, tree, scratch, services, { env: {} });
    return tree;
  });
}

const real = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));

/** Those of the paths that lie inside the root. */
async function relativeTo(root: string, paths: string[]): Promise<string[]> {
  return (await Promise.all(paths.map(real)))
    .filter((path) => path !== root && isInside(path, root))
    .map((path) => relative(root, path));
}

function storeTree(
  id: string,
  tree: string,
  gitDir: string,
  services: Services,
  gitContext: GitContext,
): Promise<void> {
  return withScratch(scratchOf(services), async (scratch) => {
    const keys = snapshotKeys(id);
    const pack = join(scratch, 'pack');
    await packTree(gitDir, tree, pack, gitContext);
    await services.store.upload(keys.pack, pack);
    await services.store.put(keys.record, JSON.stringify({ format: 1, tree }));
  });
}
