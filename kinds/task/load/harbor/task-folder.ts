import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../../../../adapters/paths.js';
import { Refusal } from '../../../../adapters/suite-files/user-file.js';
import { limits } from '../../../../domain/limits.js';
import { type ArchiveEntry, isOfEnvironment } from '../../schema/harbor-archive.js';
import { notSupported } from './task-toml.js';

/** All that Harbor reads of a task's folder, besides task.toml. */
const parts = ['environment', 'instruction.md', 'solution', 'steps', 'tests', 'trajectory.json'];
const scriptsThatRun = /^(steps\/[^/]+\/)?(tests\/test|solution\/solve|workdir\/setup)\.sh$/;
const unsupported: [RegExp, string][] = [
  [/^(steps\/[^/]+\/)?(tests|solution)\/(.*\/)?\.harborignore$/, '.harborignore is'],
  [/^(steps\/[^/]+\/)?trajectory\.json$/, 'starting from a trajectory is'],
];
const mostEntries = 100_000;

/** A task's files, read at once so that what is checked is what is frozen. */
export class TaskFolder {
  readonly entries: ArchiveEntry[] = [];
  readonly #byPath = new Map<string, ArchiveEntry>();
  readonly #root: string;
  #bytes = 0;

  /** Throws a `Refusal`. Its calls are synchronous: for a dataset's many small files, those are several times faster. */
  constructor(folder: string) {
    this.#root = realpathSync(folder);
    for (const name of readdirSync(folder).sort()) if (parts.includes(name)) this.#add(name);
  }

  has(path: string): boolean {
    return this.#byPath.has(path);
  }

  /** Undefined where there is no such file. */
  bytes(path: string): Buffer | undefined {
    const entry = this.#byPath.get(path);
    return entry?.type === 'file' ? entry.content : undefined;
  }

  #add(path: string): void {
    const [, feature] = unsupported.find(([pattern]) => pattern.test(path)) ?? [];
    if (feature) throw new Refusal(`${path}: ${notSupported(feature)}`);
    let entry: ArchiveEntry;
    let names: string[] = [];
    try {
      entry = this.#read(path);
      if (entry.type === 'folder') names = readdirSync(join(this.#root, path));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw code ? new Refusal(`${path} cannot be read (${code})`) : error;
    }
    this.#byPath.set(path, entry);
    if (this.entries.push(entry) > mostEntries)
      throw new Refusal(`the task has more than ${mostEntries} files`);
    for (const name of names.sort()) this.#add(`${path}/${name}`);
  }

  #read(path: string): ArchiveEntry {
    const file = join(this.#root, path);
    let found = lstatSync(file);
    if (found.isSymbolicLink()) {
      // A build copies a link as a link. What is copied into a running container must be whole by itself.
      if (isOfEnvironment(path) && !/^environment(\/Dockerfile|\/docker-compose\.yaml)?$/.test(path))
        return { path, type: 'link', mode: 0o777, content: readlinkSync(file, 'buffer') };
      if (!isInside(realpathSync(file), this.#root))
        throw new Refusal(`${path} is a link that leads out of the task's folder`, {
          fix: 'Copy the file in',
        });
      found = statSync(file);
    }
    const mode = found.mode & 0o777;
    if (found.isDirectory()) return { path, type: 'folder', mode, content: Buffer.alloc(0) };
    if (!found.isFile()) throw new Refusal(`${path} is neither a file nor a folder`);
    this.#bytes += found.size;
    if (this.#bytes > limits.dataFileBytes)
      throw new Refusal(`the task is larger than the limit of ${limits.dataFileBytes / 2 ** 20} MiB`);
    const content = readFileSync(file);
    return scriptsThatRun.test(path)
      ? { path, type: 'file', mode: 0o755, content: runnable(content) }
      : { path, type: 'file', mode, content };
  }
}

/** A script that a checkout on Windows saved would name an interpreter that does not exist. */
function runnable(script: Buffer): Buffer {
  const text = script.toString('latin1').replace(/^\xEF\xBB\xBF/, '');
  return Buffer.from(/^[^\n]*\r\n/.test(text) ? text.replaceAll('\r\n', '\n') : text, 'latin1');
}
