import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fromRaw, type RawPath, Repository } from '../git/git.js';
import type { Snapshot } from '../git/snapshot.js';
import { pathIn } from '../sandbox/workspace-files.js';
import { sha256 } from '../store/keys.js';
import { grammarOf } from './grammars.js';

/** Raise it with any change to chunks, terms or their weights, and every index is built anew. */
export const indexVersion = 2;

export interface SourceFile {
  path: string;
  rawPath: RawPath;
  mode: string;
  bytes: number;
  /** The same for every file that is cut and weighed alike: the same bytes, read by the same grammar. */
  key: string;
}

/** Every entry of a snapshot, links and submodules included. */
export async function sourceFiles({ dir }: Snapshot): Promise<SourceFile[]> {
  const records = await Repository.at(join(dir, '.git')).records(['ls-tree', '-r', '-l', '-z', 'HEAD']);
  return records.map((record) => {
    const [, mode = '', blob, bytes, rawPath = ''] = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(record) ?? [];
    const key = sha256(`${indexVersion} ${grammarOf(rawPath)?.name} ${blob}`).slice(0, 24);
    return { path: fromRaw(rawPath), rawPath, mode, bytes: Number(bytes), key };
  });
}

/** Bytes that are not UTF-8 become replacement characters, and the rest of the file can still be found. */
export async function readSource(
  { dir }: Snapshot,
  rawPath: RawPath,
): Promise<{ text: string; lines: string[] }> {
  const text = new TextDecoder().decode(await readFile(pathIn(dir, rawPath)));
  return { text, lines: text.split(/\r?\n/) };
}
