import { dirname, resolve } from 'node:path';
import type { z } from 'zod';
import { limits } from '../../domain/limits.js';
import type { Problem } from '../../domain/problems.js';
import { fit, type Misfit } from '../../domain/suite/explain.js';
import {
  type FieldPath,
  fieldName,
  isMapping,
  nestsDeeperThan,
  withValueAt,
} from '../../domain/suite/field-path.js';
import { userPath } from '../paths.js';
import type { Entry } from './case-reader.js';
import { parseJson } from './parse-json.js';
import { parseYaml } from './parse-yaml.js';
import { type Parsed, type Parts, tooDeep } from './parsed.js';
import type { ProblemList } from './problem-list.js';
import { Refusal, readBytes, textOf } from './user-file.js';

type Mapping = Parsed & { readonly value: Record<string, unknown> };

export class FileEntry implements Entry {
  readonly value: Record<string, unknown>;
  readonly file: string;
  readonly #source: Mapping;
  readonly #problems: ProblemList;

  constructor(source: Mapping, file: string, problems: ProblemList) {
    this.value = source.value;
    this.file = file;
    this.#source = source;
    this.#problems = problems;
  }

  get line(): number | undefined {
    return this.#source.lineOf([]);
  }

  with(value: Record<string, unknown>): FileEntry {
    return new FileEntry({ ...this.#source, value }, this.file, this.#problems);
  }

  resolve(path: string): string {
    return userPath(path.replaceAll('\\', '/'), dirname(this.file));
  }

  parse<T>(schema: z.ZodType<T>): T | undefined {
    const result = this.fit(schema);
    if ('data' in result) return result.data;
    for (const { path, message, fix } of result.misfits) this.problem(path, message, fix);
    return undefined;
  }

  /** YAML takes the commit 1234e56 for a number. Where text is wanted, what was typed is the text. */
  fit<T>(schema: z.ZodType<T>, value: unknown = this.value): { data: T } | { misfits: Misfit[] } {
    const result = fit(schema, value);
    if ('data' in result) return result;
    const respelt = result.misfits.reduce((whole, { path, wantsText }) => {
      const text = wantsText ? this.#source.spellingOf?.(path) : undefined;
      return text === undefined ? whole : withValueAt(whole, path, text);
    }, value);
    return respelt === value ? result : fit(schema, respelt);
  }

  problem(field: FieldPath, message: string, fix?: string): void {
    if (this.#problems.full) return;
    const line = this.#source.lineOf(field);
    const file = line === undefined ? undefined : this.file;
    this.#problems.add({ file, line, field: fieldName(field) || undefined, message, fix });
  }

  readFile(field: FieldPath, path: string): Promise<Buffer | undefined> {
    return this.#reading(field, path, (file) => readBytes(file, limits.dataFileBytes));
  }

  readText(field: FieldPath, path: string): Promise<string | undefined> {
    return this.#reading(field, path, async (file) => textOf(await readBytes(file, limits.dataFileBytes)));
  }

  readEntries(field: FieldPath, path: string): Promise<FileEntry[] | undefined> {
    return this.#reading(field, path, async (file) =>
      reported(await scan(file, this.#problems), this.#problems),
    );
  }

  async #reading<T>(
    field: FieldPath,
    path: string,
    read: (file: string) => Promise<T>,
  ): Promise<T | undefined> {
    try {
      return await read(this.resolve(path));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.problem(field, `${path} ${error.message}`, error.fix);
      return undefined;
    }
  }
}

/** What a file holds, and what is wrong with it, which is not yet reported. */
export interface Scan {
  entries: FileEntry[];
  faults: Problem[];
  warnings?: Problem[];
}

interface ScanOptions {
  maxBytes?: number;
  /** Columns that a CSV file is expected to have. */
  columns?: readonly string[];
}

/** The mappings in a YAML, JSON, JSONL, CSV or Parquet file: its documents, lines or rows, and the items of those that are lists. */
export async function readEntries(
  file: string,
  problems: ProblemList,
  maxBytes?: number,
): Promise<FileEntry[]> {
  return reported(await scanFile(resolve(file), problems, { maxBytes }), problems);
}

/**
 * Like `readEntries`, but returns the problems instead of reporting them, for a file that may turn out not to
 * hold cases.
 */
export async function scanFile(file: string, problems: ProblemList, options?: ScanOptions): Promise<Scan> {
  try {
    return await scan(file, problems, options);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { entries: [], faults: [faultOf(error, file)] };
  }
}

export function reported({ entries, faults, warnings = [] }: Scan, problems: ProblemList): FileEntry[] {
  for (const fault of faults) problems.add(fault);
  for (const warning of warnings) problems.warn(warning);
  return entries;
}

function faultOf({ message, line, fix }: Refusal, file: string): Problem {
  return { file, line, message, fix };
}

export const csvFile = /\.[ct]sv$/i;

export const notMapping = 'expected a mapping of keys to values';

/** A file with this many bad rows is of some other sort. */
const mostFaults = 20;

async function partsOf(file: string, { maxBytes, columns }: ScanOptions): Promise<Parts> {
  if (csvFile.test(file)) {
    const { parseCsv } = await import('./parse-csv.js');
    return parseCsv(textOf(await readBytes(file, maxBytes ?? limits.dataFileBytes)), columns);
  }
  if (/\.(xlsx?|ods|numbers)$/i.test(file))
    throw new Refusal('is a workbook', { fix: 'Save its sheet as CSV UTF-8' });
  if (/\.toml$/i.test(file)) {
    const { parseToml } = await import('./parse-toml.js');
    return parseToml(textOf(await readBytes(file, maxBytes ?? limits.suiteFileBytes)));
  }
  if (/\.parquet$/i.test(file)) {
    const { parseParquet } = await import('./parse-parquet.js');
    return parseParquet(await readBytes(file, maxBytes ?? limits.dataFileBytes));
  }
  if (/\.(jsonl?|ndjson)$/i.test(file))
    return parseJson(textOf(await readBytes(file, maxBytes ?? limits.dataFileBytes)));
  return parseYaml(textOf(await readBytes(file, maxBytes ?? limits.suiteFileBytes)));
}

async function scan(file: string, problems: ProblemList, options: ScanOptions = {}): Promise<Scan> {
  const found: Required<Scan> = { entries: [], faults: [], warnings: [] };
  for (const part of await partsOf(file, options)) {
    if (!(part instanceof Refusal))
      for (const warning of part.warnings ?? []) found.warnings.push({ ...warning, file });
    for (const item of part instanceof Refusal ? [part] : mappingsIn(part)) {
      if (item instanceof Refusal) found.faults.push(faultOf(item, file));
      else found.entries.push(new FileEntry(item, file, problems));
      if (found.faults.length >= mostFaults) return found;
      if (found.entries.length > limits.cases) {
        throw new Refusal(`holds more than the limit of ${limits.cases} entries`);
      }
    }
  }
  return found;
}

function* mappingsIn(parsed: Parsed): Iterable<Mapping | Refusal> {
  const { value } = parsed;
  if (value === null || value === undefined) return;
  if (!Array.isArray(value)) return yield asMapping(parsed);
  for (const [at, item] of value.entries()) {
    yield asMapping({
      value: item,
      lineOf: (path) => parsed.lineOf([at, ...path]),
      spellingOf: (path) => parsed.spellingOf?.([at, ...path]),
    });
  }
}

function asMapping(parsed: Parsed): Mapping | Refusal {
  const { value } = parsed;
  if (!isMapping(value)) return new Refusal(notMapping, { line: parsed.lineOf([]) });
  return nestsDeeperThan(value, limits.nesting) ? tooDeep(parsed.lineOf([])) : { ...parsed, value };
}
