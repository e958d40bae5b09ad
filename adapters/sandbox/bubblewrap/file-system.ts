import { existsSync, lstatSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isInside } from '../../paths.js';
import { existing, hiddenIn, nodeLibraries, systemPath } from '../mounts.js';
import type { Mount } from '../sandbox.js';

const systemFolders = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

/** /etc holds keys and passwords, so only what programs need in order to run is shown. */
const etcNames =
  /^(alternatives|ld\.so\..*|ld-musl.*|localtime|timezone|os-release|debian_version|mime\.types|protocols|services|fonts|terminfo|crypto-policies|java.*|python[\d.]*|perl)$/;
const etcPaths = ['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'pki/tls/certs', 'pki/ca-trust/extracted'];

const resolverFiles = ['hosts', 'resolv.conf', 'nsswitch.conf', 'gai.conf'];

/** Under /usr, but not programs: /usr/src/app is where images keep a project. */
const notPrograms = ['/usr/src', '/usr/local/src', '/usr/local/etc', '/usr/local/var'];

/** Hiding one of these would hide the programs themselves. */
const indispensable = [...systemPath, '/usr/lib', '/usr/lib64', '/usr/local/lib', '/usr/share'];

/** Arguments for bwrap that put something at `target`. */
export interface MountArgs {
  target: string;
  args: string[];
}

export interface HiddenPaths {
  /** Hidden even inside a declared mount. */
  always: string[];
  /** Hidden where they lie under a system folder. */
  unlessMounted: string[];
}

export function bind({ source, target = source, writable }: Mount): MountArgs {
  return { target, args: [writable ? '--bind' : '--ro-bind', source, target] };
}

/** All that a command sees, as arguments for bwrap. */
export async function fileSystem(
  own: MountArgs[],
  mounts: Required<Mount>[],
  hidden: HiddenPaths,
  network: boolean,
): Promise<string[]> {
  const covered = existing([...notPrograms, ...hidden.unlessMounted, ...hidden.always]).filter(
    (path) => isSystem(path) && !indispensable.some((needed) => isInside(needed, path)),
  );
  const isShown = (path: string): boolean => isSystem(path) && !covered.some((dir) => isInside(path, dir));
  const node = [process.execPath, ...(await nodeLibraries())].map((source) => ({
    source,
    target: source,
    writable: false,
  }));
  const added = [...node, ...mounts].filter(({ target, writable }) => writable || !isShown(target));
  const all = [
    ...system(),
    ...etc(network),
    ...[...covered, ...hiddenIn(added, hidden.always)].map(cover),
    ...own,
    ...added.map(bind),
  ];
  // Parents first, so that a mount shows inside a hidden folder and the reverse.
  return all.sort((a, b) => depth(a.target) - depth(b.target)).flatMap(({ args }) => args);
}

/** Node's own folder comes first, unless that would reorder the system's. */
export function programPath(): string[] {
  const own = dirname(process.execPath);
  return systemPath.includes(own) ? systemPath : [own, ...systemPath];
}

function system(): MountArgs[] {
  return systemFolders
    .filter((path) => existsSync(path))
    .map((target) =>
      lstatSync(target).isSymbolicLink()
        ? { target, args: ['--symlink', readlinkSync(target), target] }
        : bind({ source: target }),
    );
}

function etc(network: boolean): MountArgs[] {
  const names = [
    ...readdirSync('/etc').filter((name) => etcNames.test(name)),
    ...etcPaths,
    ...(network ? resolverFiles : []),
  ];
  const theirs = names.map((name) => join('/etc', name));
  const ours = ['passwd', 'group', ...(network ? [] : ['hosts'])].map((name) => ({
    source: fileURLToPath(new URL(`etc/${name}`, import.meta.url)),
    target: join('/etc', name),
  }));
  return [...theirs.filter((path) => existsSync(path)).map((source) => ({ source })), ...ours].map(bind);
}

function cover(target: string): MountArgs {
  const isFile = statSync(target, { throwIfNoEntry: false })?.isFile();
  return isFile ? bind({ source: '/dev/null', target }) : { target, args: ['--tmpfs', target] };
}

function isSystem(path: string): boolean {
  return systemFolders.some((folder) => isInside(path, folder));
}

function depth(path: string): number {
  return path.split('/').filter(Boolean).length;
}
