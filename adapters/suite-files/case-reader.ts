import type { z } from 'zod';
import type { Case } from '../../domain/kinds.js';
import type { FieldPath } from '../../domain/suite/field-path.js';
import type { Suite } from '../../domain/suite/suite.js';
import type { Services } from '../services.js';

export type { FieldPath };

/**
 * One mapping in a file that a user wrote. It knows the line of each field, and collects problems
 * instead of throwing, so that all of them are reported at once.
 */
export interface Entry {
  readonly value: Record<string, unknown>;
  /** Absolute. Paths in the entry are relative to its folder. */
  readonly file: string;
  /** Where the entry starts. Undefined when it was given as a value, not read from a file. */
  readonly line: number | undefined;
  /** Another value in this entry's place, whose problems point here. */
  with(value: Record<string, unknown>): Entry;
  /** The absolute form of a path that the entry names. */
  resolve(path: string): string;
  /** Undefined when the entry does not fit, having recorded why. */
  parse<T>(schema: z.ZodType<T>): T | undefined;
  problem(field: FieldPath, message: string, fix?: string): void;
  /** The bytes of a file that a field names. Undefined, with a problem, if it is missing or too large. */
  readFile(field: FieldPath, path: string): Promise<Buffer | undefined>;
  /** Like `readFile`, as UTF-8 text with no byte order mark. */
  readText(field: FieldPath, path: string): Promise<string | undefined>;
  /** The mappings in a YAML, JSON, JSONL or Parquet file that a field names. Their problems join this entry's. */
  readEntries(field: FieldPath, path: string): Promise<Entry[] | undefined>;
}

/** Where a kind says what its cases mount and where their answers are, so that no mount shows one. */
export interface MountFacts {
  mount(entry: Entry, field: FieldPath, path: string): void;
  /** `what` ends the sentence "the mount shows PATH, ...". */
  answer(path: string, what: string): void;
  /** A repository on this machine whose history goes on past a case's base. */
  repository(path: string): void;
  /** A commit that cases start from. Any clone that has it may have the fix too. */
  base(commit: string): void;
}

export interface LoadContext {
  readonly services: Services;
  /** Mutable while loading: a kind adds what it freezes to `files`. */
  readonly suite: Suite;
  readonly suiteEntry: Entry;
  readonly mounts: MountFacts;
  /** Says what a slow load is doing. */
  readonly progress?: (text: string) => void;
  /** Whether the case will be kept, for a reader that can spare itself costly work on one that will not. */
  selects(id: string): boolean;
  /** Adds a line that reports of the run will repeat. */
  caveat(text: string): void;
}

/** Reads one kind of case from users' files. A reader is made for each load, so it may remember things. */
export interface CaseReader<C extends Case = Case> {
  /** Undefined when the entry is wrong, having recorded why, or is meant to be skipped. */
  read(entry: Entry): Promise<C | undefined>;
  /**
   * Called once with the selected cases of this kind, if there are any: checks and freezes what the
   * suite and its variants say for the kind, and makes the checks too costly for unselected cases.
   */
  finish?(cases: C[]): Promise<C[]>;
}

export interface CaseFormat<C extends Case = Case> {
  /** Keys that mark a mapping as this kind's. The format with the most of them present reads it. */
  readonly identifyingKeys: readonly string[];
  /** Whether an `id` with just one of those keys is too common in other files to be taken for a case. */
  readonly hasCommonKeys?: boolean;
  /** A folder that holds a file of this name is one case, and is not searched further. */
  readonly folderFile?: string;
  /** Likewise, in any format and whatever its keys. No other file in such a folder is so much as read. */
  readonly sealingFile?: string;
  /** What users write, for the JSON Schema that editors use. */
  readonly written: z.ZodType;
  /** Used where the suite does not set `attempts`. */
  readonly defaults?: Pick<Suite, 'attempts' | 'extraAttempts'>;
  /** The columns that it reads of rows that are no kind's own. Undefined where the suite gives it no such rows. */
  columnsOfRows?(suite: Suite): string[] | undefined;
  reader(context: LoadContext): CaseReader<C>;
}
