import { mkdir, stat, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { glob } from 'tinyglobby';
import { isInside } from '../../../adapters/paths.js';
import { scratchOf, withScratch } from '../../../adapters/sandbox/scratch.js';
import type { Services } from '../../../adapters/services.js';
import { missing, Refusal } from '../../../adapters/suite-files/user-file.js';
import { limits } from '../../../domain/limits.js';

export interface Choice {
  /** The files to take from a folder. */
  pattern: string;
  /** Files and folders that hold answers, which no source may show. */
  hidden: string[];
}

/** Freezes a file, or a folder without its links and dot files, as a folder. Throws a `Refusal`. */
export async function freezeFiles(
  path: string,
  { pattern, hidden }: Choice,
  services: Services,
): Promise<string> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw await missing(path);
  const folder = found.isDirectory() ? path : dirname(path);
  const options = {
    cwd: folder,
    followSymbolicLinks: false,
    caseSensitiveMatch: false,
    ignore: ['**/node_modules/**'],
  };
  const isShown = (name: string) =>
    !hidden.some((place) => !isInside(folder, place) && isInside(join(folder, name), place));
  const names = (found.isDirectory() ? await glob(pattern, options) : [basename(path)]).filter(isShown);
  if (names.length === 0) throw new Refusal(`holds no files that match ${pattern}`);
  return withScratch(scratchOf(services), async (links) => {
    for (const name of names) {
      if ((await stat(join(folder, name))).size > limits.dataFileBytes) {
        const message = `holds ${name}, which is over the limit of ${limits.dataFileBytes / 2 ** 20} MiB`;
        throw new Refusal(message, { fix: 'Split it. A log may also be gzipped' });
      }
      await mkdir(dirname(join(links, name)), { recursive: true });
      await symlink(join(folder, name), join(links, name));
    }
    return services.blobs.putFolder(links);
  });
}
