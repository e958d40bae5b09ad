import { homedir } from 'node:os';
import { relative, resolve } from 'node:path';

/** A path that a suite names on the worker's own disk. */
export function userPath(written: string, folder: string): string {
  return resolve(folder, written.replace(/^~(?=\/|$)/, homedir));
}

/** By their names alone: no link is followed. A folder is inside itself. */
export function isInside(path: string, folder: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}
