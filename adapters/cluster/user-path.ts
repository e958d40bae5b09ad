import { homedir } from 'node:os';
import { resolve } from 'node:path';

/** A path that a suite names on the worker's own disk. */
export function userPath(written: string, folder: string): string {
  return resolve(folder, written.replace(/^~(?=\/|$)/, homedir));
}
