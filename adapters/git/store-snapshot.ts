import { realpath, writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { Fault } from '../../domain/orchestration/faults.js';
import { isInside } from '../paths.js';
import { scratchOf, withScratch } from '../sandbox/scratch.js';
import type { Services } from '../services.js';
import { stage, unstage, untracked } from './entries.js';
import { Repository, toRaw } from './git.js';
import { type Access, lookUp, sourceGit, withCommit } from './source.js';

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

/** Stores the files of one commit, and nothing of its history. The snapshot's id is the commit's full hash. */
export async function storeCommit(
  source: string,
  commit: string,
  services: Services,
  signal?: AbortSignal,
): Promise<void> {
  if (await hasSnapshot(commit, services)) return;
  const access = { env: services.env, signal };
  await withCommit(source, commit, access, async (gitDir) => {
    if (!(await lookUp(gitDir, [commit], access)).has(commit)) {
      throw new Fault('permanent', `The repository has no commit ${commit}`);
    }
    const tree = (await sourceGit(gitDir, ['rev-parse', `${commit}^{tree}`], access)).toString().trim();
    await storeTree(commit, tree, gitDir, services, access);
  });
}

/**
 * Stores a local repository's commit without some of its files, such as the answers to cases kept in it.
 * Returns the snapshot's id, or undefined where the commit has none of them.
 */
export async function storeCommitWithout(
  source: string,
  commit: string,
  leaveOut: string[],
  services: Services,
): Promise<string | undefined> {
  const paths = await relativeTo(await real(source), leaveOut);
  if (paths.length === 0) return undefined;
  const ask = (gitDir: string) =>
    sourceGit(gitDir, ['rev-parse', '--path-format=absolute', '--git-path', 'objects'], services);
  const objects = await withCommit(source, commit, services, ask);
  return withScratch(scratchOf(services), async (scratch) => {
    const repository = await Repository.init(scratch, commit);
    await writeFile(join(scratch, 'objects/info/alternates'), objects);
    await repository.run(['read-tree', commit]);
    await unstage(repository, paths.map(toRaw));
    const tree = await repository.line(['write-tree']);
    if (tree === (await repository.line(['rev-parse', `${commit}^{tree}`]))) return undefined;
    if (!(await hasSnapshot(tree, services))) await storeTree(tree, tree, scratch, services, { env: {} });
    return tree;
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
  access: Access,
): Promise<void> {
  return withScratch(scratchOf(services), async (scratch) => {
    const keys = snapshotKeys(id);
    const pack = join(scratch, 'pack');
    // One version of each file has little to gain from a search for deltas.
    const args = ['pack-objects', '--quiet', '--revs', '--window=0', '--stdout'];
    await sourceGit(gitDir, args, access, { input: `${tree}\n`, outputFile: pack });
    await services.store.upload(keys.pack, pack);
    await services.store.put(keys.record, JSON.stringify({ format: 1, tree }));
  });
}
