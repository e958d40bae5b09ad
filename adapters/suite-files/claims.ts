import { dirname } from 'node:path';
import { isMapping } from '../../domain/suite/field-path.js';
import { isInside } from '../paths.js';
import type { Entry } from './case-reader.js';

/** Under these keys any string is taken for a path. Under other keys, only a string with a dot or a slash is. */
const pathKeys = new Set(['repo', 'source', 'mounts', 'skills', 'path', 'files']);
const neverPaths = new Set(['cases', 'id', 'labels', 'name']);
/** Longer lists are data. A dataset's lists of tests come to millions of names with dots in them. */
const longestListOfPaths = 100;

/** The files and folders that suites and cases name as their own: repositories, fixtures, predictions. */
export class Claims {
  readonly #claimants = new Map<string, string>();

  add(path: string, claimant: string): void {
    this.#claimants.set(path, claimant);
  }

  addNamedBy(entry: Entry): void {
    for (const written of pathsIn(entry.value, '')) {
      const path = entry.resolve(written);
      // Cases that live inside the repository they test do not hide each other.
      if (!isInside(entry.file, path)) this.add(path, entry.file);
    }
  }

  /** Whether another file claims this one, or a folder that holds it below the root of the search. */
  cover(file: string, root: string): boolean {
    for (let path = file; path.length > root.length; path = dirname(path)) {
      if ((this.#claimants.get(path) ?? file) !== file) return true;
    }
    return false;
  }
}

function pathsIn(value: unknown, key: string): string[] {
  if (neverPaths.has(key)) return [];
  if (Array.isArray(value) && value.length > longestListOfPaths && !pathKeys.has(key)) return [];
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, key));
  if (isMapping(value)) return Object.entries(value).flatMap(([name, child]) => pathsIn(child, name));
  if (typeof value !== 'string' || value.length > 1024 || value.includes('\n')) return [];
  return pathKeys.has(key) || /[./]/.test(value) ? [value.trim()] : [];
}
