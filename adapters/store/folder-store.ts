import { randomUUID } from 'node:crypto';
import {
  closeSync,
  createReadStream,
  fsync,
  linkSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { copyFile, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import type { Store } from './store.js';

type Body = string | Uint8Array;

const flush = promisify(fsync);

function onCode<T>(code: string, value: T): (error: NodeJS.ErrnoException) => T {
  return (error) => {
    if (error.code === code) return value;
    throw error;
  };
}

export class FolderStore implements Store {
  constructor(readonly location: string) {}

  get(key: string): Promise<Buffer | undefined> {
    return readFile(join(this.location, key)).catch(onCode('ENOENT', undefined));
  }

  has(key: string): Promise<boolean> {
    return stat(join(this.location, key)).then((found) => found.isFile(), onCode('ENOENT', false));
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

  /**
   * The content is on disk before it has its name, so a crash never leaves half an object. Only the flush waits for
   * the disk. The other calls block, since handing each to a thread costs several times what it does.
   */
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
      rmSync(draft, { force: true });
    }
  }
}
