import { stat } from 'node:fs/promises';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { limits } from '../../domain/limits.js';
import { InputError } from '../../domain/problems.js';
import {
  type FieldPath,
  isMapping,
  nestsDeeperThan,
  valueAt,
  withValueAt,
} from '../../domain/suite/field-path.js';
import { type WrittenSuite, writtenSuite } from '../../domain/suite/suite.js';
import { FileEntry, readEntries } from './entry.js';
import { tooDeep } from './parsed.js';
import { type ProblemList, shownPath } from './problem-list.js';

/** A suite's file, a folder that holds one, or the suite itself with the folder that its paths start from. */
export type SuiteSource = string | { value: unknown; folder: string };

export async function suiteEntryOf(source: SuiteSource, problems: ProblemList): Promise<FileEntry> {
  if (typeof source !== 'string') return entryOfValue(source.value, source.folder, problems);
  const file = await suiteFileAt(resolve(source));
  const [entry, second] = await readEntries(file, problems, limits.suiteFileBytes);
  problems.throwIfAny();
  if (entry && !second && ('variants' in entry.value || 'cases' in entry.value)) return entry;
  const message = second ? 'holds several mappings, where a suite is one' : 'is not a suite';
  const fix = 'A suite has "cases" and "variants". `retrial init` writes one to start from';
  throw new InputError([{ file: shownPath(file), line: (second ?? entry)?.line, message, fix }]);
}

function entryOfValue(value: unknown, folder: string, problems: ProblemList): FileEntry {
  if (!isMapping(value)) throw new InputError('A suite is a mapping with "cases" and "variants"');
  if (nestsDeeperThan(value, limits.nesting)) throw new InputError(`The suite ${tooDeep().message}`);
  return new FileEntry({ value, lineOf: () => undefined }, resolve(folder, 'suite.json'), problems);
}

async function suiteFileAt(path: string): Promise<string> {
  for (const file of ['yaml', 'yml', 'json'].map((extension) => join(path, `suite.${extension}`))) {
    if (await stat(file).catch(() => undefined)) return file;
  }
  return path;
}

/** The file's name or, where that is just "suite", its folder's. */
export function defaultName(file: string): string {
  const { name } = parse(file);
  return (name === 'suite' && basename(dirname(file))) || name;
}

/**
 * Parses a suite. If some of it is wrong, records that and gives the rest, so that the cases and the other
 * variants are still checked.
 */
export function parseSuite(entry: FileEntry): { written: WrittenSuite; refused: FieldPath[] } {
  // Keys that start with x- hold YAML anchors, as they do in a Compose file.
  const value = Object.fromEntries(Object.entries(entry.value).filter(([key]) => !key.startsWith('x-')));
  const whole = entry.fit(writtenSuite(), value);
  if ('data' in whole) return { written: whole.data, refused: [] };
  for (const { path, message, fix } of whole.misfits) entry.problem(path, message, fix);
  const refused = whole.misfits.map(({ path }) => path);
  const { cases, variants } = writtenSuite().shape;
  const partialSuite = writtenSuite().extend({ cases: cases.default([]), variants: variants.default([]) });
  const rest = entry.fit(partialSuite, refused.reduce(without, value));
  return { written: 'data' in rest ? rest.data : partialSuite.parse({}), refused };
}

/**
 * The suite with one refused field taken out. A refused variant is replaced, not removed, so that later variants
 * keep their line numbers.
 */
function without(suite: unknown, [key, child, leaf]: FieldPath): unknown {
  const omit = (path: FieldPath, name: unknown) => {
    const kept = Object.entries(valueAt(suite, path) ?? {}).filter(([each]) => each !== name);
    return withValueAt(suite, path, Object.fromEntries(kept));
  };
  if (child === undefined || valueAt(suite, [key ?? '']) === undefined) return omit([], key);
  if (key === 'models') return omit([key], child);
  if (key !== 'variants') return omit([], key);
  const variant = leaf === undefined ? {} : (valueAt(omit([key, child], leaf), [key, child]) as object);
  const standIn = { id: `variants[${child}]`, ...variant };
  const mayLackModel = !('model' in standIn) && (valueAt(standIn, ['agent']) ?? 'loop') === 'loop';
  return withValueAt(suite, [key, child], mayLackModel ? { ...standIn, agent: 'noop' } : standIn);
}
