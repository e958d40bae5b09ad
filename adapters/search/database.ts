import { join } from 'node:path';
import Database from 'libsql';
import { withLock } from '../programs/lock.js';

export type { Database };

/** With a write-ahead log, searches go on while another process indexes, and a crash loses no whole batch. */
const schema = `
  PRAGMA busy_timeout = 10000;
  PRAGMA auto_vacuum = FULL;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  CREATE TABLE IF NOT EXISTS points (
    shelf TEXT, key TEXT, count INTEGER, packs TEXT, chunks TEXT, ends BLOB, ids BLOB, vals BLOB,
    PRIMARY KEY (shelf, key)
  );
  CREATE TABLE IF NOT EXISTS embeddings (pack TEXT, space TEXT, text TEXT, vals BLOB, PRIMARY KEY (pack, text));
  CREATE INDEX IF NOT EXISTS embeddings_by_text ON embeddings (space, text);
`;

export function openDatabase(folder: string): Promise<Database.Database> {
  // SQLite does not wait its turn when two processes switch a new file to WAL.
  return withLock(join(folder, 'open.lock'), async () => {
    const database = new Database(join(folder, 'index-1.db'));
    database.exec(schema);
    return database;
  });
}

export function bytesOf(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** A copy that starts on a boundary, as typed arrays need. */
export function aligned(bytes: ArrayBuffer | Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer as ArrayBuffer;
}
