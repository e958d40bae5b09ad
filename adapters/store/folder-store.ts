import { randomUUID } from 'node:crypto';
import {
  closeSync,
  createReadStream,
  fsync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  type Stats,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { copyFile, readdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Store } from './store.js';

type Body = string | Uint8Array;

const flush = promisify(fsync);

const longestBlockMs = 20;
let turn: { startedAt: number; ended: Promise<void> } | undefined;

/** A long series of blocking reads must let timers run, or a worker's heartbeats would stop. */
function yieldIfDue(): Promise<void> | undefined {
  turn ??= {
    startedAt: performance.now(),
    ended: setImmediate().then(() => {
      turn = undefined;
    }),
  };
  return performance.now() - turn.startedAt > longestBlockMs ? turn.ended : undefined;
}

/** Many reads find nothing, and this is far cheaper than the error that opening would throw. */
function statOf(path: string): Stats | undefined {
  return statSync(path, { throwIfNoEntry: false });
}

function onCode<T>(code: string, value: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code === code) return value;
    throw error;
  };
}

/**
 * Objects are small and many, and handing a call to a thread costs several times what the call does. So only the
 * calls that may take long leave this thread: flushes, listings and copies of whole files.
 */
export class FolderStore implements Store {
  constructor(readonly location: string) {}

  async get(key: string): Promise<Buffer | undefined> {
    await yieldIfDue();
    const file = join(this.location, key);
    try {
      return statOf(file) && readFileSync(file);
    } catch (error) {
      return onCode('ENOENT', undefined)(error as NodeJS.ErrnoException);
    }
  }

  async has(key: string): Promise<boolean> {
    await yieldIfDue();
    return statOf(join(this.location, key))?.isFile() ?? false;
  }

  put(key: string, body: Body): Promise<void> {
    return this.#write(key, body, renameSync);
  }

  /** link(2) fails when its target exists, where rename(2) would replace it. */
  putIfAbsent(key: string, body: Body): Promise<boolean> {
    return this.#write(key, body, (draft, file) => {
      try {
        linkSync(draft, file);
        return true;
      } catch (error) {
        return onCode('EEXIST', false)(error as NodeJS.ErrnoException);
      }
    });
  }

  upload(key: string, file: string): Promise<void> {
    return this.#write(key, (draft) => writeFile(draft, createReadStream(file)), renameSync);
  }

  async download(key: string, file: string): Promise<boolean> {
    if (!(await this.has(key))) return false;
    await copyFile(join(this.location, key), file);
    return true;
  }

  async list(prefix: string): Promise<string[]> {
    if (!statOf(join(this.location, prefix))) return [];
    const entries = await readdir(join(this.location, prefix), {
      recursive: true,
      withFileTypes: true,
    }).catch(onCode('ENOENT', []));
    return entries
      .filter((entry) => entry.isFile())
      .map((entry) => relative(this.location, join(entry.parentPath, entry.name)))
      .sort();
  }

  async folders(prefix: string): Promise<string[]> {
    const entries = await readdir(join(this.location, prefix), { withFileTypes: true }).catch(
      onCode('ENOENT', []),
    );
    return entries
      .filter((entry) => entry.isDirectory())
      .map((entry) => entry.name)
      .sort();
  }

  delete(key: string): Promise<void> {
    return rm(join(this.location, key), { force: true });
  }

  /** The content is on disk before it has its name, so a crash never leaves half an object. */
  async #write<T>(
    key: string,
    fill: Body | ((draft: string) => Promise<void>),
    publish: (draft: string, file: string) => T,
  ): Promise<T> {
    const file = join(this.location, key);
    const draft = join(this.location, '.drafts', randomUUID());
    for (const path of [file, draft]) mkdirSync(dirname(path), { recursive: true });
    const descriptor = openSync(draft, 'wx');
    try {
      if (typeof fill === 'function') await fill(draft);
      else writeFileSync(descriptor, fill);
      await flush(descriptor);
      return publish(draft, file);
    } finally {
      closeSync(descriptor);
      if (statOf(draft)) unlinkSync(draft);
    }
  }
}
