import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Takes a lock between processes and returns its release, or undefined when another has it.
 * Node has no flock(2); SQLite's file lock is one that the kernel frees even after `kill -9`.
 */
export async function tryLock(file: string): Promise<(() => void) | undefined> {
  const { default: Database } = await import('libsql');
  await mkdir(dirname(file), { recursive: true });
  const database = new Database(file);
  try {
    database.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return () => database.close();
  } catch (error) {
    database.close();
    if ((error as { code?: string }).code === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}

export async function withLock<T>(file: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (;;) {
    const release = await tryLock(file);
    if (release) return work().finally(release);
    await sleep(50 + Math.random() * 50, undefined, { signal });
  }
}
