import { type ColumnMetaData, parquetMetadata, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { limits } from '../../domain/limits.js';
import { messageOf } from '../../domain/problems.js';
import type { Parts } from './parsed.js';
import { Refusal } from './user-file.js';

/** What a value takes in memory besides its text, so that a flood of empty ones counts too. */
const bytesPerValue = 16;

/** A table's rows as JSON would hold them. A row's number stands in for its line. */
export async function parseParquet(bytes: Buffer): Promise<Parts> {
  const file = new Uint8Array(bytes).buffer;
  try {
    const metadata = parquetMetadata(file);
    if (metadata.num_rows > limits.cases)
      throw new Refusal(`holds more than the limit of ${limits.cases} entries`);
    const declared = sizeCounter();
    for (const { columns } of metadata.row_groups) {
      for (const { meta_data } of columns) declared(meta_data ? unpackedSize(meta_data) : 0);
    }
    const rows = await parquetReadObjects({ file, metadata, compressors });
    // A text that many rows share is stored once, so the sizes that the file declares leave its repeats out.
    const found = sizeCounter();
    return rows.map((row, at) => ({
      // An empty cell keeps its column's name, with the value that an absent key has.
      value: Object.fromEntries(
        Object.entries(row).map(([name, cell]) => [name, plain(cell, found) ?? undefined]),
      ),
      lineOf: () => at + 1,
    }));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const isPointer = bytes.toString('latin1', 0, 40).startsWith('version https://git-lfs');
    if (isPointer) throw new Refusal('is a Git LFS pointer, not the table', { fix: 'Run git lfs pull' });
    throw new Refusal(`cannot be read as Parquet: ${messageOf(error)}`, {
      fix: 'Download or write it again',
    });
  }
}

function unpackedSize({ total_uncompressed_size, num_values }: ColumnMetaData): number {
  return Number(total_uncompressed_size) + Number(num_values) * bytesPerValue;
}

function sizeCounter(): (bytes: number) => void {
  let total = 0;
  return (bytes) => {
    total += bytes;
    if (total <= limits.unpackedTableBytes) return;
    throw new Refusal(`unpacks to more than the limit of ${limits.unpackedTableBytes / 2 ** 20} MiB`, {
      fix: 'Keep only the rows and columns that you need',
    });
  };
}

/** A column of structs gives each row the fields of all rows, so the null ones are left out. */
function plain(value: unknown, count: (bytes: number) => void): unknown {
  if (typeof value === 'string') count(value.length);
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value)) return value.map((item) => plain(item, count) ?? null);
  const fields = Object.entries(value).filter(([, field]) => field !== null && field !== undefined);
  return Object.fromEntries(fields.map(([name, field]) => [name, plain(field, count)]));
}
