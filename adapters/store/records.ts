import pMap from 'p-map';
import { z } from 'zod';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf } from '../../domain/problems.js';
import type { Store } from './store.js';

const latestFormat = 1;

/** Requests in flight when many objects are read or written. */
export const storeConcurrency = 32;

export function parseRecord<T>(key: string, text: string, schema: z.ZodType<T>): T {
  try {
    const value = JSON.parse(text);
    if (value?.format > latestFormat) throw new Error('a newer Retrial wrote it. Upgrade to read it');
    return schema.parse(value);
  } catch (cause) {
    const why = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
    throw new Fault('permanent', `Cannot read the stored record ${key}: ${why}`, { cause });
  }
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

/** The records of a JSONL object; none if it does not exist. */
export async function readRecords<T>(store: Store, key: string, schema: z.ZodType<T>): Promise<T[]> {
  const lines = (await store.get(key))?.toString().split('\n') ?? [];
  return lines.filter(Boolean).map((line) => parseRecord(key, line, schema));
}

export function writeRecords(store: Store, key: string, records: readonly unknown[]): Promise<void> {
  return store.put(key, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}

/**
 * A conditional write that knows its own bytes: where a reply was lost and the request repeated,
 * the key exists because we wrote it.
 */
export async function commitRecord(store: Store, key: string, record: unknown): Promise<boolean> {
  const text = JSON.stringify(record);
  return (await store.putIfAbsent(key, text)) || (await store.get(key))?.toString() === text;
}
