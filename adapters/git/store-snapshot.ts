import { realpath } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { Fault } from '../../domain/orchestration/faults.js';
import { isWithin } from '../sandbox/folders.js';
import { scratchOf, withScratch } from '../sandbox/scratch.js';
import type { Services } from '../services.js';
import { stage, untracked } from './entries.js';
import { Repository } from './git.js';
import { type Access, lookUp, sourceGit, withCommit } from './source.js';

export const snapshotRecord = z.object({ format: z.literal(1), tree: z.string().regex(/^[0-9a-f]+$/) });

/** The record is written last, so a snapshot that has one is whole. */
export function snapshotKeys(id: string): { record: string; pack: string } {
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(id)) throw new Error(`${JSON.stringify(id)} is not a full hash`);
  return { record: `snapshots/${id}.json`, pack: `snapshots/${id}.pack` };
}

export function hasSnapshot(id: string, { store }: Services): Promise<boolean> {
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
 * Stores every file of a plain folder, ignored or not, except `.git` folders, Retrial's own state and
 * the paths in `leaveOut`. Returns the snapshot's id, which follows from the content.
 */
export function storeFolder(folder: string, services: Services, leaveOut: string[] = []): Promise<string> {
  return withScratch(scratchOf(services), async (scratch) => {
    const real = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));
    const root = await real(folder);
    const excluded = (await Promise.all([services.home, services.store.location, ...leaveOut].map(real)))
      .filter((path) => path !== root && isWithin(root, path))
      .map((path) => `--exclude=/${relative(root, path).replace(/[\\*?[ ]/g, '\\$&')}`);
    const repository = (await Repository.init(scratch)).over(root);
    await stage(repository, await untracked(repository, excluded));
    const tree = await repository.line(['write-tree']);
    if (!(await hasSnapshot(tree, services))) await storeTree(tree, tree, scratch, services, { env: {} });
    return tree;
  });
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
