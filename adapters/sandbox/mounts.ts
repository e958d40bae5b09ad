import { existsSync, realpathSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { execa } from 'execa';
import { Fault } from '../../domain/orchestration/faults.js';
import { isInside } from '../paths.js';
import type { Folders } from './folders.js';
import type { Mount } from './sandbox.js';

export const systemPath = ['/usr/local/sbin', '/usr/local/bin', '/usr/sbin', '/usr/bin', '/sbin', '/bin'];

/** Where a sandbox shows Retrial's own files, and two of its `Folders`. */
export const inside = { own: '/run/retrial', jobs: '/run/retrial/jobs', home: '/home/agent' } as const;

export function ownMounts({ files, home, tmp, jobs }: Folders, workdir: string): Required<Mount>[] {
  return [
    { source: files, target: workdir, writable: true },
    { source: home, target: inside.home, writable: true },
    { source: tmp, target: '/tmp', writable: true },
    { source: jobs, target: inside.jobs, writable: false },
  ];
}

/** Each mount by its real source, with what it needs to work: where a link leads, and a venv's Python. */
export async function resolveMounts(mounts: Mount[]): Promise<Required<Mount>[]> {
  const resolved = await Promise.all(
    mounts.map(async ({ source, target, writable = false }) => {
      const real = await realpath(source).catch((cause) => {
        throw new Fault('permanent', `${source} cannot be mounted: this worker has no such file`, { cause });
      });
      const targets = target ? [target] : [real, resolve(source)];
      const python = await basePython(real);
      return [
        ...(python ? [{ source: await realpath(python), target: python, writable: false }] : []),
        ...targets.map((path) => ({ source: real, target: path, writable })),
      ];
    }),
  );
  return [...new Map(resolved.flat().map((mount) => [mount.target, mount])).values()];
}

async function basePython(venv: string): Promise<string | undefined> {
  const config = await readFile(join(venv, 'pyvenv.cfg'), 'utf8').catch(() => '');
  const bin = /^home *= *(\/.*?)\s*$/m.exec(config)?.[1];
  const ownPrefix = bin && basename(bin) === 'bin' && !systemPath.includes(bin) && existsSync(bin);
  return ownPrefix ? dirname(bin) : undefined;
}

/** The `bin` folders of mounts, so that a mounted toolchain is the one that commands find. */
export function mountedPath(mounts: Mount[]): string[] {
  return mounts
    .filter(({ source, writable }) => !writable && existsSync(join(source, 'bin')))
    .map(({ source, target = source }) => join(target, 'bin'));
}

export function existing(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
}

/** Where mounts would show folders that must stay out of sight. */
export function hiddenIn(mounts: Required<Mount>[], hidden: string[]): string[] {
  return mounts.flatMap(({ source, target }) =>
    existing(hidden)
      .filter((path) => path !== source && isInside(path, source))
      .map((path) => join(target, relative(source, path))),
  );
}

let libraries: Promise<string[]> | undefined;

/** The shared libraries of this Node, which conda, Nix and Homebrew keep outside the system's folders. */
export function nodeLibraries(): Promise<string[]> {
  libraries ??= execa('ldd', [process.execPath], { reject: false }).then(({ stdout = '' }) =>
    [...stdout.matchAll(/(\/.*) \(0x/g)].map(([, path = '']) => resolve(path.replace(/.* => /, ''))),
  );
  return libraries;
}
