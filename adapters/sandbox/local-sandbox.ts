import { access, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { Fault } from '../../domain/orchestration/faults.js';
import type { Folders } from './folders.js';
import { copyInto } from './folders.js';
import { type Backend, didNotStart, type Instance } from './instance.js';
import { neverStarted, runCommand } from './run-command.js';
import type {
  Change,
  Command,
  Exit,
  FileEntry,
  Mount,
  PutOptions,
  RawPath,
  Sandbox,
  StartOptions,
} from './sandbox.js';
import { removeScratch } from './scratch.js';
import { listChanges, pathIn, readFiles, writeFiles } from './workspace-files.js';

export const restartNotice =
  '[The sandbox had stopped working and was restarted. Only the files in the workspace, $HOME and $TMPDIR were kept.]\n';

interface Running {
  instance: Instance;
  /** The mounts that commands added, as JSON. */
  mounts: Set<string>;
  ports: Set<number>;
  /** Until a command has run in it, nothing inside can be at work on the files, or have broken it. */
  isUsed: boolean;
}

/**
 * A sandbox whose files are on the worker's disk. Its instance boots when first needed, so an agent that runs no
 * command costs no container.
 */
export class LocalSandbox implements Sandbox {
  readonly workdir: string;
  #running?: Running;
  #isStopped = false;
  /** Booting, ending and work on the files take turns. Commands run side by side. */
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly folders: Folders,
    private readonly backend: Backend,
    private readonly options: Pick<StartOptions, 'base' | 'mounts'>,
  ) {
    this.workdir = backend.workdir;
  }

  async exec(command: Command): Promise<Exit> {
    const { signal } = command;
    for (let notice = ''; ; notice = restartNotice) {
      const prepared = await this.#inTurn(() => this.#prepare(command)).catch((error: unknown) => {
        if (!signal?.aborted) throw error;
      });
      if (!prepared || signal?.aborted) return neverStarted;
      const { running, wasUsed } = prepared;
      const paths = { jobsDir: this.folders.jobs, workdir: this.workdir };
      const exit = await runCommand(running.instance, command, paths);
      if (!('failure' in exit)) return { ...exit, stderr: notice + exit.stderr };
      await this.#inTurn(async () => (this.#running === running ? this.#endInstance() : undefined));
      // An earlier command may have deleted `sh` or used up the processes, which must not become our fault.
      if (!wasUsed || notice) throw didNotStart(exit.failure);
    }
  }

  putFiles(files: FileEntry[], options?: PutOptions): Promise<void> {
    return this.#withWorkspace((dir) => writeFiles(dir, files, options));
  }

  getFiles(paths: RawPath[]): Promise<FileEntry[]> {
    return this.#withWorkspace((dir) => readFiles(dir, paths));
  }

  listChanges(): Promise<Change[]> {
    const { base } = this.options;
    return this.#withWorkspace((dir) => listChanges({ base, written: this.folders.files, dir }));
  }

  copyOut(paths: RawPath[], folder: string): Promise<void> {
    return this.#withWorkspace(async () => {
      const { files, home } = this.folders;
      if (this.backend.isOverlay)
        throw new Error('Only a sandbox that was started with `copy` can be copied out');
      await Promise.all(['workspace', 'home'].map((name) => mkdir(join(folder, name))));
      for (const path of paths) {
        const target = pathIn(join(folder, 'workspace'), path);
        await mkdir(target.subarray(0, target.lastIndexOf('/')), { recursive: true });
        await execa('cp', ['-RPp', '--', pathIn(files, path).toString(), target.toString()]);
      }
      await copyInto(join(folder, 'home'), home);
    });
  }

  endProcesses(): Promise<void> {
    return this.#inTurn(() => this.#endUsedInstance());
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    // What cannot be ended or removed now is no reason to lose an attempt.
    return this.#inTurn(async () => {
      await this.#endInstance().catch(() => undefined);
      await removeScratch(this.folders.root);
    });
  }

  async #prepare({ mounts = [], forwards = [], signal }: Command) {
    signal?.throwIfAborted();
    // A running container cannot be given another mount.
    if (mounts.some((mount) => !this.#running?.mounts.has(JSON.stringify(mount)))) await this.#endInstance();
    const running = this.#running ?? (await this.#boot(mounts, signal));
    const added = forwards.filter(({ port }) => !running.ports.has(port));
    if (added.length > 0) {
      await running.instance.forward(added, signal).catch(async (error: unknown) => {
        await this.#endInstance();
        throw error;
      });
    }
    for (const { port } of added) running.ports.add(port);
    const wasUsed = running.isUsed;
    running.isUsed = true;
    return { running, wasUsed };
  }

  async #boot(added: Mount[], signal?: AbortSignal): Promise<Running> {
    if (this.#isStopped) throw new Fault('infrastructure', 'The sandbox has been stopped');
    this.#running = {
      instance: await this.backend.boot([...(this.options.mounts ?? []), ...added], signal),
      mounts: new Set(added.map((mount) => JSON.stringify(mount))),
      ports: new Set(),
      isUsed: false,
    };
    return this.#running;
  }

  async #endInstance(): Promise<void> {
    await this.#running?.instance.end();
    this.#running = undefined;
  }

  async #endUsedInstance(): Promise<void> {
    if (this.#running?.isUsed) await this.#endInstance();
  }

  #withWorkspace<T>(work: (dir: string) => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      // The worker is not confined, so a process that swapped a folder for a link could send it anywhere on its disk.
      await this.#endUsedInstance();
      // An overlay can be read whole, and written, only while it is mounted.
      const running = this.backend.isOverlay ? (this.#running ?? (await this.#boot([]))) : undefined;
      const dir = running?.instance.mergedDir ?? this.folders.files;
      const result = await work(dir);
      // Had the instance been killed meanwhile, its files would have passed for deleted.
      await access(dir);
      return result;
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#lastTurn.then(work);
    this.#lastTurn = result.catch(() => undefined);
    return result;
  }
}
