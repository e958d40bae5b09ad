import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { glob } from 'tinyglobby';
import { isInside } from '../../../adapters/paths.js';
import { scratchOf, withScratch } from '../../../adapters/sandbox/scratch.js';
import type { Services } from '../../../adapters/services.js';
import { limits } from '../../../domain/limits.js';

export const tooLarge = `is larger than the limit of ${limits.dataFileBytes / 2 ** 20} MiB`;

/** Stores tasks' files, with their scripts made fit to run however an editor or a checkout saved them. */
export class Freezer {
  readonly #frozen = new Map<string, Promise<string | undefined>>();

  constructor(private readonly services: Services) {}

  /** One folder that holds each path at its place below `root`. Undefined if they are too large. */
  freeze(root: string, paths: string[]): Promise<string | undefined> {
    const key = JSON.stringify([root, paths]);
    const frozen = this.#frozen.get(key) ?? this.#store(root, paths);
    this.#frozen.set(key, frozen);
    return frozen;
  }

  async #store(root: string, paths: string[]): Promise<string | undefined> {
    const { home, blobs } = this.services;
    const files = (await Promise.all(paths.map(filesAt))).flat().filter((file) => !isInside(file, home));
    const found = await Promise.all(files.map(async (file) => ({ file, ...(await stat(file)) })));
    if (found.reduce((sum, { size }) => sum + size, 0) > limits.dataFileBytes) return undefined;
    return withScratch(scratchOf(this.services), async (draft) => {
      for (const { file, mode } of found) {
        const target = join(draft, relative(root, file));
        const bytes = await readFile(file);
        const script = asScript(file, bytes);
        await mkdir(dirname(target), { recursive: true });
        await writeFile(target, script ?? bytes, {
          mode: script || isCompiled(bytes) ? 0o755 : mode | 0o600,
        });
      }
      return blobs.putFolder(draft);
    });
  }
}

export async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  return glob('**', { cwd: path, absolute: true, dot: true, ignore: ['**/.git/**'] });
}

/** A script with no byte order mark and no CRLF. Undefined for any other file. */
function asScript(file: string, bytes: Buffer): Buffer | undefined {
  if (bytes.includes(0)) return undefined;
  // Latin-1 keeps every other byte as it is.
  const text = bytes.toString('latin1').replace(/^\xEF\xBB\xBF/, '');
  const isScript = text.startsWith('#!') || /\.(ba)?sh$/.test(file);
  return isScript ? Buffer.from(text.replaceAll('\r\n', '\n'), 'latin1') : undefined;
}

function isCompiled(bytes: Buffer): boolean {
  return bytes.toString('latin1', 0, 4) === '\x7FELF';
}
