/** From the suite's `cases` to the files that may hold cases. */
import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { glob, isDynamicPattern } from 'tinyglobby';
import type { FieldPath } from '../../domain/suite/field-path.js';
import type { Entry } from './case-reader.js';
import { missing } from './user-file.js';

/** One item of `cases`, and the files it leads to. */
export interface CaseSource {
  field: FieldPath;
  written: string;
  files: string[];
  /** The folder where a search began. Of files found by a search, some may be no cases. */
  root?: string;
}

const dataFile = /\.(ya?ml|jsonl?|ndjson|parquet|[ct]sv)$/i;

const byName = new Intl.Collator('en', { numeric: true }).compare;

/** `seals` are the formats' `sealingFile`s. */
export async function caseSources(
  cases: string | string[],
  suite: Entry,
  seals: string[],
): Promise<CaseSource[]> {
  const sources = [cases].flat().map(async (written, at) => {
    const field = Array.isArray(cases) ? ['cases', at] : ['cases'];
    const path = suite.resolve(written);
    const found = await stat(path).catch(() => undefined);
    if (found)
      return [
        {
          field,
          written,
          files: unsealed(await filesAt(path, seals), seals),
          root: found.isDirectory() ? path : undefined,
        },
      ];
    if (isDynamicPattern(written)) {
      const root = suite.resolve(written.replace(/[^/]*[*?[{(].*$/, ''));
      return [{ field, written, files: unsealed(await matches(written, suite, seals), seals), root }];
    }
    const { message, fix } = await missing(path);
    suite.problem(field, `${written} ${message}`, fix);
    return [];
  });
  return (await Promise.all(sources)).flat();
}

async function matches(pattern: string, suite: Entry, seals: string[]): Promise<string[]> {
  const paths = await glob(pattern.startsWith('~/') ? suite.resolve(pattern) : pattern, {
    cwd: dirname(suite.file),
    absolute: true,
    onlyFiles: false,
    expandDirectories: false,
    ignore: ['**/node_modules/**'],
  });
  const files: string[] = [];
  for (const path of paths.sort(byName)) {
    const found = await filesAt(path.replace(/(?<=.)\/$/, ''), seals);
    files.push(...found.filter((file) => dataFile.test(file) || seals.includes(basename(file))));
  }
  return [...new Set(files)];
}

async function filesAt(path: string, seals: string[]): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const options = { cwd: path, ignore: ['**/node_modules/**'], caseSensitiveMatch: false };
  const names = await glob(
    ['**/*.{yaml,yml,json,jsonl,ndjson,parquet,csv,tsv}', ...seals.map((name) => `**/${name}`)],
    options,
  );
  return names.sort(byName).map((name) => join(path, name));
}

/** Leaves out all that lies in a sealed folder, but the file that seals it. */
function unsealed(files: string[], seals: string[]): string[] {
  const isSeal = (file: string) => seals.includes(basename(file));
  const sealed = new Set(files.filter(isSeal).map(dirname));
  const isWithin = (path: string): boolean =>
    path !== dirname(path) && (sealed.has(dirname(path)) || isWithin(dirname(path)));
  return files.filter((file) => !isWithin(isSeal(file) ? dirname(file) : file));
}

/** The same for every path that leads to one file. */
export function identityOf(file: string): Promise<string> {
  return realpath(file).catch(() => file);
}
