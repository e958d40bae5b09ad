import { stat } from 'node:fs/promises';
import { glob } from 'tinyglobby';
import { readEntries } from '../../../adapters/suite-files/entry.js';
import { ProblemList } from '../../../adapters/suite-files/problem-list.js';
import { InputError } from '../../../domain/problems.js';
import { type ResultRow, resultRow } from './bench/row.js';

const byName = new Intl.Collator('en', { numeric: true }).compare;

/** The rows in a JSON, JSONL or YAML file, or in every results.yaml below a folder. */
export async function readResultRows(path: string): Promise<ResultRow[]> {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  const files = isFolder ? await glob('**/results.yaml', { cwd: path, absolute: true, dot: true }) : [path];
  const problems = new ProblemList();
  const rows: ResultRow[] = [];
  for (const file of files.sort(byName)) {
    for (const entry of await readEntries(file, problems)) {
      const row = problems.full ? undefined : entry.parse(resultRow);
      if (row) rows.push(row);
    }
  }
  problems.throwIfAny();
  if (rows.length === 0) throw new InputError(`${path} holds no ${isFolder ? 'results.yaml' : 'results'}`);
  return rows;
}
