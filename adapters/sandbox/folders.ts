import { chmod, lstat, mkdir, rm, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { execa } from 'execa';
import type { Mount } from './sandbox.js';
import { makeScratch, removeScratch } from './scratch.js';

/** What a workspace keeps on the worker's disk. */
export interface Folders {
  root: string;
  files: string;
  home: string;
  tmp: string;
}

/** Makes the folders for `build`, and removes them if it fails. */
export async function withFolders<T>(parent: string, build: (folders: Folders) => Promise<T>): Promise<T> {
  const root = await makeScratch(parent);
  const inner = { files: join(root, 'workspace'), home: join(root, 'home'), tmp: join(root, 'tmp') };
  try {
    await Promise.all(Object.values(inner).map((dir) => mkdir(dir)));
    return await build({ root, ...inner });
  } catch (error) {
    await removeScratch(root);
    throw error;
  }
}

/** Keeps times, which git and make go by. */
export async function copyInto(target: string, source: string): Promise<void> {
  await execa('cp', ['-RPp', `${source}/.`, target]);
}

export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

/**
 * A mount point may lie in a folder that earlier commands could write. A link or a file left on the way
 * to it would break the sandbox, or have it make the mount point outside.
 */
export async function clearMountPoints(
  writable: Required<Mount>[],
  mounts: Required<Mount>[],
): Promise<void> {
  for (const folder of writable) {
    for (const { source, target } of mounts.filter((mount) => isWithin(folder.target, mount.target))) {
      const last = join(folder.source, relative(folder.target, target));
      const endsInFile = !(await stat(source)).isDirectory();
      let path = folder.source;
      for (const part of ['', ...relative(folder.target, target).split('/')]) {
        path = join(path, part);
        const found = await lstat(path).catch(() => undefined);
        if (!found) break;
        const fits = path === last && endsInFile ? found.isFile() : found.isDirectory();
        if (fits) await chmod(path, found.mode | 0o700);
        else await rm(path, { recursive: true, force: true });
      }
    }
  }
}
