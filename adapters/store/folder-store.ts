import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { copyFile, link, mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import type { Readable } from 'node:stream';
import type { Store } from './store.js';

type Body = string | Uint8Array;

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
    return this.#write(key, body, rename);
  }

  /** link(2) fails when its target exists, where rename(2) would replace it. */
  putIfAbsent(key: string, body: Body): Promise<boolean> {
    return this.#write(key, body, (draft, file) =>
      link(draft, file).then(() => true, onCode('EEXIST', false)),
    );
  }

  upload(key: string, file: string): Promise<void> {
    return this.#write(key, () => createReadStream(file), rename);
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

  /** The content is on disk before it has its name, so a crash never leaves half an object. */
  async #write<T>(
    key: string,
    body: Body | (() => Readable),
    publish: (draft: string, file: string) => Promise<T>,
  ): Promise<T> {
    const file = join(this.location, key);
    const draft = join(this.location, '.drafts', randomUUID());
    await Promise.all([file, draft].map((path) => mkdir(dirname(path), { recursive: true })));
    try {
      await writeFile(draft, typeof body === 'function' ? body() : body, { flush: true });
      return await publish(draft, file);
    } finally {
      await rm(draft, { force: true });
    }
  }
}
