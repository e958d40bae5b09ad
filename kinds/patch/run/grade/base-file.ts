import { readFile, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Snapshot } from '../../../../adapters/git/snapshot.js';

const largestRead = 4 * 2 ** 20;

/** A text file of the base. A diff chooses the path, so neither a link nor `..` is followed. */
export async function baseFile(
  { dir }: Snapshot,
  path: string,
  encoding: 'utf8' | 'latin1' = 'utf8',
): Promise<string | undefined> {
  const root = await realpath(dir);
  const file = await realpath(join(root, path)).catch(() => undefined);
  if (file !== `${root}/${path}`) return undefined;
  const found = await stat(file);
  const text = found.isFile() && found.size <= largestRead ? await readFile(file, encoding) : undefined;
  return text?.includes('\0') ? undefined : text;
}
