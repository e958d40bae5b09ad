import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { glob } from 'tinyglobby';
import { toMs } from '../../../../../domain/suite/fields.js';
import { QueryError } from '../source.js';

export interface Line {
  path: string;
  number: number;
  text: string;
}

/** Links are left out, so that nothing outside the folder can be read through one. */
export async function filesIn(folder: string): Promise<string[]> {
  return (await glob('**', { cwd: folder, dot: true, followSymbolicLinks: false })).sort();
}

/** Shows `visit` every line of every text file, one at a time, until it returns true. */
export async function scanLines(
  folder: string,
  { timeout, signal }: { timeout: string; signal: AbortSignal },
  visit: (line: Line) => boolean,
): Promise<void> {
  const deadline = Date.now() + toMs(timeout);
  for (const path of await filesIn(folder)) {
    const file = createReadStream(join(folder, path), { signal });
    const input = path.endsWith('.gz') ? pipeline(file, createGunzip(), () => {}) : file;
    let number = 0;
    try {
      for await (const text of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
        if (text.includes('\0')) break;
        if (Date.now() > deadline) throw new QueryError(`The search took longer than ${timeout}`);
        number += 1;
        if (visit({ path, number, text })) return;
      }
    } finally {
      file.destroy();
    }
  }
}
