import { limits } from '../../domain/limits.js';
import type { Problem } from '../../domain/problems.js';
import type { FieldPath } from '../../domain/suite/field-path.js';
import { Refusal } from './user-file.js';

/** A YAML document, a JSON file or a line of JSONL. */
export interface Parsed {
  readonly value: unknown;
  /** Places that are valid, but may not say what their writer meant. */
  readonly warnings?: Problem[];
  /** The line of a field or, if it is not there, of the nearest one above it. */
  lineOf(path: FieldPath): number | undefined;
  /** How a number or a boolean was spelt, in a format that does not make text wear quotes. */
  spellingOf?(path: FieldPath): string | undefined;
}

/** A parser gives a refusal in place of each part that it cannot read, and goes on with the next. */
export type Parts = Iterable<Parsed | Refusal>;

export function tooDeep(line?: number): Refusal {
  return new Refusal(`is nested deeper than the limit of ${limits.nesting} levels`, { line });
}

export function repeatedKey(key: string, line: number): Refusal {
  return new Refusal(`the key "${key}" is given twice`, { line, fix: 'Remove one of them' });
}
