import pMap from 'p-map';
import { z } from 'zod';
import { Fault } from '../../domain/orchestration/faults.js';
import { InputError } from '../../domain/problems.js';
import { keys } from './keys.js';
import type { Store } from './store.js';

const latestFormat = 1;

/** Requests in flight when many objects are read or written. */
export const storeConcurrency = 32;

/** Stored bytes that are not what was written. */
export class DamagedRecord extends Fault {
  constructor(
    readonly key: string,
    readonly why: string,
    remedy = 'Restore it from a backup of the store',
  ) {
    super('permanent', `The stored record ${key} is damaged (${why}). ${remedy}.`);
  }
}

/** For `catch`, where a damaged record can be rebuilt or done without. */
export function unlessDamaged(error: unknown): undefined {
  if (error instanceof DamagedRecord) return undefined;
  throw error;
}

export function parseRecord<T>(key: string, text: string, schema: z.ZodType<T>): T {
  let value: { format?: number } | null;
  try {
    value = JSON.parse(text);
  } catch {
    throw new DamagedRecord(key, text === '' ? 'it is empty' : 'it is cut short, or is not JSON');
  }
  if ((value?.format ?? 0) > latestFormat)
    throw new Fault(
      'permanent',
      `Cannot read the stored record ${key}: a newer Retrial wrote it. Upgrade to read it`,
    );
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new DamagedRecord(key, z.prettifyError(parsed.error).replace(/\s+/g, ' '));
}

export async function readRecord<T>(store: Store, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const bytes = await store.get(key);
  return bytes && parseRecord(key, bytes.toString(), schema);
}

/** The records at these keys, in their order, less any that are gone. */
export async function readEach<T>(store: Store, keys: string[], schema: z.ZodType<T>): Promise<T[]> {
  const found = await pMap(keys, (key) => readRecord(store, key, schema), { concurrency: storeConcurrency });
  return found.filter((record) => record !== undefined);
}

/**
 * The records of a JSONL object, up to the first damaged line. Such an object only gathers records that
 * are also stored one by one, so the caller reads the rest from those.
 */
export async function readRecords<T>(store: Store, key: string, schema: z.ZodType<T>): Promise<T[]> {
  const lines = (await store.get(key))?.toString().split('\n') ?? [];
  const records: T[] = [];
  try {
    for (const line of lines.filter(Boolean)) records.push(parseRecord(key, line, schema));
  } catch (error) {
    unlessDamaged(error);
  }
  return records;
}

export function writeRecords(store: Store, key: string, records: readonly unknown[]): Promise<void> {
  return store.put(key, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}

/**
 * A conditional write that is safe to repeat. If the key exists with exactly these bytes, an earlier request of
 * ours wrote it and its reply was lost, so it counts as a success. Several records go one to a line.
 */
export async function commitRecord(store: Store, key: string, ...records: unknown[]): Promise<boolean> {
  const text = records.map((record) => JSON.stringify(record)).join('\n');
  return (await store.putIfAbsent(key, text)) || (await store.get(key))?.toString() === text;
}

/** Some servers that speak S3 ignore a write's condition, and would let two workers commit one result. */
export async function requireConditionalWrites(store: Store): Promise<void> {
  const overwrites = () => store.putIfAbsent(keys.writeProbe, '');
  // The very first write to a store finds no probe there, and rightly succeeds.
  if (!((await overwrites()) && (await overwrites()))) return;
  throw new InputError([
    {
      message: `The store at ${store.location} ignores conditional writes, so results could be lost or counted twice.`,
      fix: 'Use a server that honours If-None-Match on PUT',
    },
  ]);
}
