/** Most patches only write regular files into real folders, which takes no process to do. */
import { lstatSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path/posix';
import type { Entry } from './entries.js';
import type { RawPath, Repository } from './git.js';
import { pathIn } from './snapshot.js';

export interface PlainFile {
  content: Buffer;
  mode: number;
}

const modes: Record<string, number> = { '100644': 0o644, '100755': 0o755 };

/** The regular files among the entries. */
export async function readPlain(repository: Repository, entries: Entry[]): Promise<Map<RawPath, PlainFile>> {
  const plain = entries.filter(({ mode }) => mode in modes);
  const input = plain.map(({ hash }) => `${hash}\n`).join('');
  const all = input
    ? await repository.run(['cat-file', '--batch=%(objectsize)', '--buffer'], { input })
    : Buffer.alloc(0);
  const files = new Map<RawPath, PlainFile>();
  let at = 0;
  for (const { path, mode } of plain) {
    const start = all.indexOf('\n', at) + 1;
    const end = start + Number(all.toString('latin1', at, start));
    files.set(path, { content: all.subarray(start, end), mode: modes[mode] ?? 0 });
    at = end + 1;
  }
  return files;
}

/** Whether each folder on the path is a real, accessible folder, and the path itself is a regular file or absent. */
export function isClear(dir: string, path: RawPath): boolean {
  const parts = path.split('/');
  for (let depth = 0; depth <= parts.length; depth++) {
    const found = lstatSync(pathIn(dir, parts.slice(0, depth).join('/')), { throwIfNoEntry: false });
    if (!found) return true;
    if (depth === parts.length ? !found.isFile() : !found.isDirectory() || (found.mode & 0o700) !== 0o700)
      return false;
  }
  return true;
}

export async function writePlain(dir: string, path: RawPath, { content, mode }: PlainFile): Promise<void> {
  await mkdir(pathIn(dir, dirname(path)), { recursive: true });
  await rm(pathIn(dir, path), { force: true });
  await writeFile(pathIn(dir, path), content, { mode, flag: 'wx' });
}
