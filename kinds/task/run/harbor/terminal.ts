import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { AttemptContext } from '../../../../activities/context.js';
import { withTimeLimit } from '../../../../adapters/programs/time-limit.js';
import { type HostProxy, openHostProxy } from '../../../../adapters/relay/host-proxy.js';
import { IgnoredLimit } from '../../../../adapters/sandbox/container/limits.js';
import { awaitHealth } from '../../../../adapters/sandbox/health-check.js';
import type {
  ImageCommand,
  ImageSandbox,
  ImageStartOptions,
} from '../../../../adapters/sandbox/image-sandbox.js';
import type { Exit } from '../../../../adapters/sandbox/sandbox.js';
import { scratchOf, withScratch } from '../../../../adapters/sandbox/scratch.js';
import type { Env } from '../../../../domain/env.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import { oneLine } from '../../../../domain/report/text.js';
import {
  type HarborContainers,
  type HarborHealth,
  type HarborTask,
  mainService,
} from '../../schema/harbor.js';
import type { ArchiveEntry } from '../../schema/harbor-archive.js';
import { frozenFolder, imageRunner, prepareServices, thaw } from './images.js';

/** For one of our own scripts, whose programs the agent may have replaced. */
const patienceMs = 5 * 60_000;
const mostPackedBytes = 256 * 2 ** 20;
/** Harbor runs every command in bash. */
const inBash = 'command -v bash >/dev/null && exec bash -c "$1"; exec sh -c "$1"';

/** One of our own scripts failed in the container. Once an agent has been there, that may be its doing. */
export class BrokenContainer extends Fault {}

type Options = Omit<ImageCommand, 'argv' | 'signal'>;

/** The running containers of a task, and what Retrial itself does in the main one. */
export class Terminal {
  readonly workdir: string;
  /** The proxy reads its hosts from here at each request. */
  readonly #reach: { hosts: string[]; env: Env };
  #proxy?: HostProxy;

  private constructor(
    readonly sandbox: ImageSandbox,
    readonly task: HarborTask,
    private readonly containers: HarborContainers,
    readonly context: AttemptContext,
  ) {
    this.workdir = containers.workdir ?? sandbox.workdir;
    this.#reach = { hosts: [], env: context.services.env };
  }

  /** Resolves once they are healthy. */
  static async open(
    task: HarborTask,
    containers: HarborContainers,
    context: AttemptContext,
    forAgent: Pick<ImageStartOptions, 'mounts' | 'forwards'> = {},
  ): Promise<Terminal> {
    const { suite, signal, progress } = context;
    const { internet, cpus, memoryMb, buildMs: timeoutMs } = containers;
    const services = await prepareServices(task, containers, context);
    const limits =
      suite.harbor?.resources === 'ignore' ? {} : { cpus, memory: memoryMb ? `${memoryMb}m` : undefined };
    const options = {
      ...forAgent,
      services,
      main: mainService,
      internet,
      limits,
      timeoutMs,
      signal,
      progress,
    };
    const sandbox = await (await imageRunner(context)).start(options).catch((error: unknown) => {
      if (!(error instanceof IgnoredLimit)) throw error;
      throw new Fault('permanent', `${error.message}. To run without, set "harbor: { resources: ignore }"`);
    });
    const terminal = new Terminal(sandbox, task, containers, context);
    await terminal.#prepare(containers).catch(async (error: unknown) => {
      await terminal.close();
      throw error;
    });
    return terminal;
  }

  async #prepare({ storageMb = 0, upload, health }: HarborContainers): Promise<void> {
    const freeMb = Number.parseInt(await this.script('open', [this.workdir]), 10) / 1024;
    if (freeMb < storageMb) {
      const text = 'A task had less free disk than its storage_mb asks for.';
      await this.context.journal.append({ type: 'note', text, caveat: true });
    }
    await this.allow(this.containers.hosts);
    if (upload) await this.upload(upload, this.workdir);
    if (health) await this.awaitHealth('The task', health);
  }

  async close(): Promise<void> {
    await this.#proxy?.close();
    await this.sandbox.stop();
  }

  /** From now on commands can reach these hosts and no others, unless the containers have the internet. */
  async allow(hosts: string[]): Promise<void> {
    this.#reach.hosts = hosts;
    if (this.#proxy || hosts.length === 0) return;
    this.#proxy = await openHostProxy(this.#reach);
    // The first command starts the proxy's relay, which must not take an agent's time.
    await this.asRoot(':');
  }

  exec(command: ImageCommand): Promise<Exit> {
    const proxy = this.#reach.hosts.length > 0 ? this.#proxy : undefined;
    if (!proxy) return this.sandbox.exec(command);
    const direct = [proxy.variables.NO_PROXY, ...this.containers.services.flatMap(({ names }) => names)].join(
      ',',
    );
    const env = { ...command.env, ...proxy.variables, NO_PROXY: direct, no_proxy: direct };
    return this.sandbox.exec({ ...command, env, forwards: [...(command.forwards ?? []), ...proxy.forwards] });
  }

  /** Runs a command line of the task's, in its working directory. */
  async run(line: string, timeoutMs: number, options: Options = {}): Promise<Exit> {
    return this.#execWithin(timeoutMs, {
      cwd: this.workdir,
      ...options,
      argv: ['sh', '-c', inBash, 'sh', line],
    });
  }

  awaitHealth(what: string, health: HarborHealth, user?: string): Promise<void> {
    const probe = async () => {
      const { code, stdout, stderr } = await this.run(health.argv.join(' '), health.timeoutMs, { user });
      return code === 0 ? undefined : stdout + stderr;
    };
    return awaitHealth(what, health, probe, this.context.signal);
  }

  /** Runs one of scripts/ as root, and returns what it prints. */
  async script(name: string, args: string[], options?: Options): Promise<string> {
    return (await this.asRoot(await scriptText(name), args, options)).stdout;
  }

  /** Throws `BrokenContainer` unless it succeeds. */
  async asRoot(script: string, args: string[] = [], options: Options = {}): Promise<Exit> {
    const argv = ['/bin/sh', '-c', script, 'sh', ...args];
    const exit = await this.#execWithin(patienceMs, { ...options, argv, user: '0:0', cwd: '/' });
    if (exit.code === 0) return exit;
    const why = exit.killed
      ? 'a command hung'
      : oneLine(exit.stderr, 300) || `a command exited with ${exit.code}`;
    throw new BrokenContainer('infrastructure', `The task's container cannot be used: ${why}`);
  }

  /** Copies a folder of the task's over `target`, and returns what it holds. */
  async upload(folder: string, target: string): Promise<ArchiveEntry[]> {
    const entries = await frozenFolder(this.task, folder, this.context);
    const names = entries.filter(({ path }) => !path.includes('/')).map(({ path }) => `./${path}`);
    if (names.length === 0) return entries;
    const stdin = await withScratch(scratchOf(this.context.services), async (scratch) => {
      const [cwd, archive] = [await thaw(entries, join(scratch, 'files')), join(scratch, 'files.tar')];
      // Without the variable, macOS's tar adds a file of attributes beside each file.
      await execa('tar', ['-cf', archive, ...names], { cwd, env: { COPYFILE_DISABLE: '1' } });
      return readFile(archive);
    });
    await this.asRoot('mkdir -p "$1" && tar -xof - -C "$1"', [target], { stdin });
    return entries;
  }

  /** What is at an absolute path, for `restore`. Undefined if there is nothing. */
  async save(path: string, exclude: string[] = []): Promise<Buffer | undefined> {
    const script = 'path=$1; shift; [ ! -e "$path" ] || tar -c "$@" -f - "$path" | base64';
    const options = { maxOutputBytes: mostPackedBytes };
    const { stdout, cutBytes } = await this.asRoot(
      script,
      [path.slice(1), ...excludeFlags(exclude)],
      options,
    );
    if (cutBytes > 0) throw new BrokenContainer('permanent', `${path} is too large to be copied`);
    return stdout ? Buffer.from(stdout, 'base64') : undefined;
  }

  /** Takes nothing from the archive that lies outside `path`, since an agent may have replaced the tar that made it. */
  async restore(path: string, archive: Buffer): Promise<void> {
    await this.asRoot('tar -xf - "$1"', [path.slice(1)], { stdin: archive });
  }

  async #execWithin(timeoutMs: number, command: ImageCommand): Promise<Exit> {
    const { signal } = this.context;
    const exit = await withTimeLimit(timeoutMs, signal, (limited) =>
      this.exec({ ...command, signal: limited }),
    );
    signal.throwIfAborted();
    return exit;
  }
}

export function scriptText(name: string): Promise<string> {
  return readFile(new URL(`scripts/${name}.sh`, import.meta.url), 'utf8');
}

export function excludeFlags(patterns: string[]): string[] {
  return patterns.map((pattern) => `--exclude=${pattern}`);
}
