import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { messageOf } from '../../domain/problems.js';
import { nearest } from '../../domain/suite/suggest.js';
import { shownPath } from './problem-list.js';

/** Why a file cannot be used. */
export class Refusal extends Error {
  readonly fix?: string;
  readonly line?: number;

  constructor(message: string, details: { fix?: string; line?: number } = {}) {
    super(message);
    this.fix = details.fix;
    this.line = details.line;
  }
}

/** The refusal for a path that leads nowhere, naming a neighbour that is spelt nearly the same. */
export async function missing(path: string): Promise<Refusal> {
  const neighbour = nearest(basename(path), await readdir(dirname(path)).catch(() => []));
  const fix =
    neighbour && neighbour !== basename(path)
      ? `Did you mean "${neighbour}"?`
      : `Looked for ${shownPath(path)}`;
  return new Refusal('does not exist', { fix });
}

/** Checks that the path is a regular file before reading it, since reading a pipe or a device might never end. */
export async function readBytes(file: string, maxBytes: number): Promise<Buffer> {
  try {
    const found = await stat(file);
    if (!found.isFile()) throw new Refusal(found.isDirectory() ? 'is a folder, not a file' : 'is not a file');
    if (found.size > maxBytes) throw new Refusal(`is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
    return await readFile(file);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') throw await missing(file);
    throw new Refusal(`cannot be read (${code ?? messageOf(error)})`);
  }
}

export function textOf(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal('is not UTF-8 text', { fix: 'Save it as UTF-8' });
  }
}
