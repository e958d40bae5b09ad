/**
 * Reads and writes a workspace from the worker, while no process runs in it. Commands made these files, so nothing
 * here follows a link, opens a pipe or gives up on a permission.
 */
import { chmodSync, lstatSync, type Stats } from 'node:fs';
import { mkdir, readdir, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Change, FileEntry, PutOptions, RawPath } from './sandbox.js';

export interface WorkspaceFolders {
  /** The workspace's files. */
  dir: string;
  /** A folder that has at least the name of everything that was written or deleted: `dir`, or an overlay's upper layer. */
  written: string;
  base?: string;
}

export function pathIn(dir: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(path, 'latin1')]);
}

export async function listChanges({ dir, written, base }: WorkspaceFolders): Promise<Change[]> {
  const changes: Change[] = [];
  let visited = 0;

  async function addDeleted(root: string, path: RawPath): Promise<void> {
    if (!statOf(root, path)?.isDirectory()) return void changes.push({ path, deleted: true, bytes: 0 });
    for (const name of await namesIn(root, path)) await addDeleted(root, `${path}/${name}`);
  }

  /** `oldRoot` is the base, for as long as the base has this folder too. */
  async function walk(prefix: RawPath, oldRoot: string | undefined): Promise<void> {
    const names = new Set(await namesIn(dir, prefix));
    if (oldRoot) {
      for (const name of await namesIn(oldRoot, prefix))
        if (!names.has(name)) await addDeleted(oldRoot, prefix + name);
    }
    for (const name of written === dir ? names : await namesIn(written, prefix)) {
      // The calls below block, since that is several times faster, and the worker's heartbeats must get a turn.
      if (++visited % 1000 === 0) await nextTurn();
      if (!names.has(name)) continue;
      const path = prefix + name;
      const [now, old] = [statOf(dir, path), oldRoot === undefined ? undefined : statOf(oldRoot, path)];
      const isReplaced = old && (old.isDirectory() ? !now?.isDirectory() : !isFileOrLink(now));
      if (oldRoot && isReplaced) await addDeleted(oldRoot, path);
      if (now?.isDirectory()) {
        unlock(dir, path, now);
        await walk(`${path}/`, old?.isDirectory() ? oldRoot : undefined);
      } else if (now && isFileOrLink(now) && !(old && looksSame(now, old))) {
        changes.push({ path, deleted: false, bytes: now.size });
      }
    }
  }

  unlock(dir, '', lstatSync(pathIn(dir, '')));
  await walk('', base);
  return changes;
}

/** Leaves out paths that are neither a file nor a link. */
export async function readFiles(dir: string, paths: RawPath[]): Promise<FileEntry[]> {
  const files: FileEntry[] = [];
  for (const path of paths) {
    const found = obstacleTo(dir, path) === undefined ? statOf(dir, path) : undefined;
    if (found?.isSymbolicLink()) {
      files.push({ path, type: 'link', content: await readlink(pathIn(dir, path), 'buffer') });
    } else if (found?.isFile()) {
      unlock(dir, path, found);
      const type = found.mode & 0o100 ? 'executable' : 'file';
      files.push({ path, type, content: await readFile(pathIn(dir, path)) });
    }
  }
  return files;
}

/** Replaces whatever is in a file's way. Folders that the removals leave empty go too. */
export async function writeFiles(
  dir: string,
  files: FileEntry[],
  { remove = [], signal }: PutOptions = {},
): Promise<void> {
  for (const path of remove) {
    signal?.throwIfAborted();
    if (obstacleTo(dir, path) !== undefined) continue;
    await removeTree(dir, path);
    for (const folder of foldersAbove(path).slice(1).reverse()) {
      if (!statOf(dir, folder) || (await namesIn(dir, folder)).length > 0) break;
      await removeTree(dir, folder);
    }
  }
  for (const { path, type, content } of files) {
    signal?.throwIfAborted();
    await removeTree(dir, obstacleTo(dir, path) ?? path);
    await mkdir(pathIn(dir, foldersAbove(path).at(-1) ?? ''), { recursive: true });
    if (type === 'link') await symlink(content, pathIn(dir, path));
    else await writeFile(pathIn(dir, path), content, { mode: type === 'file' ? 0o644 : 0o755, flag: 'wx' });
  }
}

/** Unlocks the folders above a path, and returns the first that is a file or a link instead. */
function obstacleTo(dir: string, path: RawPath): RawPath | undefined {
  if (path.split('/').some((part) => ['', '.', '..'].includes(part))) {
    throw new Error(`${JSON.stringify(path)} is not a path in the workspace`);
  }
  for (const folder of foldersAbove(path)) {
    const found = statOf(dir, folder);
    if (!found) return undefined;
    if (!found.isDirectory()) return folder;
    unlock(dir, folder, found);
  }
  return undefined;
}

/** Outermost first, from the root, which is the empty path. */
export function foldersAbove(path: RawPath): RawPath[] {
  return path.split('/').map((_, depth, parts) => parts.slice(0, depth).join('/'));
}

async function removeTree(dir: string, path: RawPath): Promise<void> {
  const found = statOf(dir, path);
  if (found?.isDirectory()) {
    unlock(dir, path, found);
    for (const name of await namesIn(dir, path)) await removeTree(dir, `${path}/${name}`);
  }
  if (found) await rm(pathIn(dir, path), { recursive: true });
}

/** A copy keeps its file's size, mode and time, and the time is compared to the millisecond. */
function looksSame(now: Stats, old: Stats): boolean {
  return now.size === old.size && now.mode === old.mode && Math.abs(now.mtimeMs - old.mtimeMs) < 1;
}

function isFileOrLink(found: Stats | undefined): boolean {
  return found !== undefined && (found.isFile() || found.isSymbolicLink());
}

function unlock(dir: string, path: RawPath, found: Stats): void {
  const needed = found.isDirectory() ? 0o700 : 0o400;
  if ((found.mode & needed) !== needed) chmodSync(pathIn(dir, path), found.mode | needed);
}

/** Commands can nest folders deeper than a path can name. What lies that deep is treated as absent. */
function isTooDeep(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'ENAMETOOLONG';
}

function statOf(dir: string, path: RawPath): Stats | undefined {
  try {
    return lstatSync(pathIn(dir, path), { throwIfNoEntry: false });
  } catch (error) {
    if (isTooDeep(error)) return undefined;
    throw error;
  }
}

function namesIn(dir: string, folder: RawPath): Promise<RawPath[]> {
  return readdir(pathIn(dir, folder), 'latin1').catch((error: unknown) => {
    if (isTooDeep(error)) return [];
    throw error;
  });
}
