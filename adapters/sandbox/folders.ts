import { chmod, copyFile, lstat, mkdir, rm, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { execa } from 'execa';
import { isInside } from '../paths.js';
import type { Mount } from './sandbox.js';
import { makeScratch, removeScratch } from './scratch.js';

/** What a sandbox keeps on the worker's disk. */
export interface Folders {
  root: string;
  /** The workspace, or its upper layer if it is an overlay. */
  files: string;
  home: string;
  tmp: string;
  /** The scripts that run inside, and a folder that describes each running command. Read-only inside. */
  jobs: string;
}

const scripts = ['init.sh', 'launcher.sh', 'kill-tree.sh'];

/** Makes the folders for `build`, and removes them if it fails. */
export async function withFolders<T>(parent: string, build: (folders: Folders) => Promise<T>): Promise<T> {
  const root = await makeScratch(parent);
  const at = (name: string): string => join(root, name);
  const inner = { files: at('workspace'), home: at('home'), tmp: at('tmp'), jobs: at('jobs') };
  try {
    await Promise.all(Object.values(inner).map((dir) => mkdir(dir)));
    await Promise.all(
      scripts.map((name) => copyFile(new URL(`scripts/${name}`, import.meta.url), join(inner.jobs, name))),
    );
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

interface MountPoint {
  /** The writable folder that it lies in, and its own place there, both on the worker's disk. */
  folder: string;
  path: string;
  source: string;
}

/** The mounts that lie in folders which commands can write. */
export function mountPoints(own: Required<Mount>[], mounts: Required<Mount>[]): MountPoint[] {
  return own
    .filter(({ writable }) => writable)
    .flatMap((folder) =>
      mounts
        .filter(({ target }) => isInside(target, folder.target))
        .map(({ source, target }) => ({
          folder: folder.source,
          path: join(folder.source, relative(folder.target, target)),
          source,
        })),
    );
}

/** A link or a file left on the way to a mount point would stop the sandbox from booting, or make it create the mount point on the worker's own disk. */
export async function clearMountPoints(own: Required<Mount>[], mounts: Required<Mount>[]): Promise<void> {
  for (const point of mountPoints(own, mounts)) {
    const endsInFile = !(await stat(point.source)).isDirectory();
    let path = point.folder;
    for (const part of ['', ...relative(point.folder, point.path).split('/')]) {
      path = join(path, part);
      const found = await lstat(path).catch(() => undefined);
      if (!found) break;
      const fits = path === point.path && endsInFile ? found.isFile() : found.isDirectory();
      if (fits) await chmod(path, found.mode | 0o700);
      else await rm(path, { recursive: true, force: true });
    }
  }
}
