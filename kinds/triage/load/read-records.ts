import type { z } from 'zod';
import type { Entry, FieldPath } from '../../../adapters/suite-files/case-reader.js';

/** The tickets or threads in a file. Undefined if any is wrong, having recorded why. */
export async function readRecords<T extends { id: string }>(
  field: FieldPath,
  path: string,
  schema: z.ZodType<T>,
  suite: Entry,
): Promise<T[] | undefined> {
  const entries = await suite.readEntries(field, path);
  const records = new Map<string, T>();
  for (const entry of entries ?? []) {
    const record = entry.parse(schema);
    if (record && records.has(record.id)) entry.problem(['id'], `"${record.id}" is there twice`);
    else if (record) records.set(record.id, record);
  }
  return records.size === entries?.length ? [...records.values()] : undefined;
}
