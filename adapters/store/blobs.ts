import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { z } from 'zod';
import { Fault } from '../../domain/orchestration/faults.js';
import { contentHash } from '../../domain/suite/fields.js';
import { keys, sha256 } from './keys.js';
import { DamagedRecord, parseRecord, storeConcurrency } from './records.js';
import { checkKey, type Store } from './store.js';

const folderManifest = z.object({
  format: z.literal(1),
  files: z.array(z.object({ path: z.string(), blob: contentHash, executable: z.boolean() })),
});

/** Content named by its SHA-256: written once, and shared by every run that uses it. */
export class Blobs {
  constructor(
    private readonly store: Store,
    private readonly cacheDir: string,
  ) {}

  async put(content: string | Uint8Array): Promise<string> {
    const hash = sha256(content);
    // Compared, and not just looked for, so that a damaged copy is mended whenever the right bytes pass by.
    const stored = await this.store.get(keys.blob(hash));
    if (!stored || sha256(stored) !== hash) await this.store.put(keys.blob(hash), content);
    return hash;
  }

  async get(hash: string): Promise<Buffer> {
    const bytes = await this.store.get(keys.blob(hash));
    if (!bytes)
      throw new Fault('permanent', `The store at ${this.store.location} has lost ${keys.blob(hash)}`);
    if (sha256(bytes) === hash) return bytes;
    const remedy = 'Restore it from a backup, or start a new run, which writes it again from the same files';
    throw new DamagedRecord(keys.blob(hash), 'it does not match its hash', remedy);
  }

  async text(hash: string): Promise<string> {
    return new TextDecoder().decode(await this.get(hash));
  }

  putJson(value: unknown): Promise<string> {
    return this.put(JSON.stringify(value));
  }

  async json<T>(hash: string, schema: z.ZodType<T>): Promise<T> {
    return parseRecord(keys.blob(hash), await this.text(hash), schema);
  }

  /** Freezes the files below a folder with their run bits. A link to a file is frozen as that file. */
  async putFolder(folder: string): Promise<string> {
    const paths = (await readdir(folder, { recursive: true })).filter(
      (path) => !/(^|\/)\.git(\/|$)/.test(path),
    );
    const freeze = async (path: string) => {
      const file = join(folder, path);
      const found = await stat(file);
      if (!found.isFile()) return [];
      return [{ path, blob: await this.put(await readFile(file)), executable: (found.mode & 0o100) !== 0 }];
    };
    const files = await pMap(paths.sort(), freeze, { concurrency: storeConcurrency });
    return this.putJson({ format: 1, files: files.flat() });
  }

  /** A frozen folder in this machine's cache. It is shared: copy it before you change it. */
  async folder(hash: string): Promise<string> {
    const target = join(this.cacheDir, 'folders', hash);
    if (existsSync(target)) return target;
    const { files } = await this.json(hash, folderManifest);
    await mkdir(dirname(target), { recursive: true });
    const draft = await mkdtemp(`${target}.`);
    try {
      const thaw = async ({ path, blob, executable }: (typeof files)[number]) => {
        const file = join(draft, checkKey(path));
        await mkdir(dirname(file), { recursive: true });
        await writeFile(file, await this.get(blob), { mode: executable ? 0o755 : 0o644 });
      };
      await pMap(files, thaw, { concurrency: storeConcurrency });
      await rename(draft, target);
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      // Another attempt may have filled it first.
      if (!existsSync(target)) throw error;
    }
    return target;
  }
}

/** Keeps what it is given in memory, for a dry run. Writing a large suite's cases to the store takes minutes. */
export class UnsavedBlobs extends Blobs {
  readonly #held = new Map<string, string | Uint8Array>();

  override async put(content: string | Uint8Array): Promise<string> {
    const hash = sha256(content);
    this.#held.set(hash, content);
    return hash;
  }

  override async get(hash: string): Promise<Buffer> {
    const content = this.#held.get(hash);
    return content === undefined ? super.get(hash) : Buffer.from(content);
  }
}
