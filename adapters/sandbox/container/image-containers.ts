import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { chmod, readdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Fault } from '../../../domain/orchestration/faults.js';
import { formatMs } from '../../../domain/report/text.js';
import { withTimeLimit } from '../../programs/time-limit.js';
import type { Folders } from '../folders.js';
import type { ImageCommand, ImageSandbox, ImageStartOptions } from '../image-sandbox.js';
import { type Daemon, didNotStart } from '../instance.js';
import { inside, mountedPath, resolveMounts, systemPath } from '../mounts.js';
import { type Launchable, neverStarted, runCommand } from '../run-command.js';
import type { Exit, Forward, Mount } from '../sandbox.js';
import { removeScratch } from '../scratch.js';
import { type ContainerCli, mountFlag } from './container-cli.js';
import { fetcherArgs, fetchThrough } from './fetch-inside.js';
import { ContainerGroup } from './group.js';
import { inspectImage } from './image.js';
import { startService, waitForEver } from './start-service.js';

const root = '0:0';
const killedBySignal = 128;

export interface Host {
  cli: ContainerCli;
  folders: Folders;
  /** The main container's mounts and limits. */
  flags: string[];
  relayImage(signal?: AbortSignal): Promise<string>;
}

/** An `ImageSandbox` on Docker or Podman. */
export class ImageContainers implements ImageSandbox {
  workdir = '/';
  readonly #group: ContainerGroup;
  readonly #placed: Set<string>;
  readonly #relays = new Map<number, { socket: string; relay: Daemon }>();
  #main = '';
  /** The container that owns the services' network, where there are several. */
  #holder?: string;
  /** For each container that joins that network. */
  #hostsFlags: string[] = [];
  #user = root;
  #env: Record<string, string> = {};
  #isUsed = false;
  #fetch?: Promise<ImageSandbox['fetch']>;

  private constructor(
    private readonly host: Host,
    private readonly options: ImageStartOptions,
  ) {
    this.#group = new ContainerGroup(host.cli);
    this.#placed = new Set(options.mounts?.map((mount) => JSON.stringify(mount)));
  }

  static async start(host: Host, options: ImageStartOptions): Promise<ImageSandbox> {
    const { timeoutMs, signal = new AbortController().signal } = options;
    const sandbox = new ImageContainers(host, options);
    return withTimeLimit(timeoutMs, signal, async (limited) => {
      try {
        await sandbox.#boot(limited);
        return sandbox;
      } catch (error) {
        const isLate = limited.aborted;
        await sandbox.stop();
        signal.throwIfAborted();
        throw isLate ? didNotStart(`it was not ready in ${formatMs(timeoutMs)}`) : error;
      }
    });
  }

  async exec(command: ImageCommand): Promise<Exit> {
    const { mounts = [], forwards = [], signal, user = this.#user, cwd = this.workdir } = command;
    try {
      for (const mount of mounts) await this.#copyIn(mount, signal);
      for (const forward of forwards) await this.#forward(forward, signal);
    } catch (error) {
      if (!signal?.aborted) throw error;
    }
    if (signal?.aborted) return neverStarted;
    const PATH = [...mountedPath(mounts), this.#env.PATH ?? systemPath.join(':')].join(':');
    const launch = () =>
      runCommand(
        this.#launchable(user),
        { ...command, env: { PATH, ...command.env } },
        {
          jobsDir: this.host.folders.jobs,
          workdir: cwd,
          hasOwnEnv: true,
          isForOtherUser: !/^(0|root)(:|$)/.test(user),
        },
      );
    let exit = await launch();
    // The command never ran, so it is safe to try again, and a slip of the engine's is then not blamed on an agent.
    if ('failure' in exit) exit = await launch();
    const wasUsed = this.#isUsed;
    this.#isUsed = true;
    if (!('failure' in exit)) return exit;
    if (!wasUsed) throw didNotStart(exit.failure);
    await this.#throwIfKilled();
    return {
      code: 126,
      killed: false,
      stdout: '',
      stderr: `The sandbox has stopped working: ${exit.failure}`,
      cutBytes: 0,
    };
  }

  attach(
    argv: string[],
    { user = this.#user, cwd = this.workdir }: ImageCommand,
  ): ChildProcessWithoutNullStreams {
    const args = [`--user=${user}`, `--workdir=${cwd}`, this.#main, ...argv];
    return this.host.cli.spawnExec(args, 'pipe') as ChildProcessWithoutNullStreams;
  }

  async fetch(url: string | URL, init?: RequestInit): Promise<Response> {
    this.#fetch ??= this.host.relayImage(this.options.signal).then(async (image) => {
      const fetcher = this.#group.runBeside(this.#holder ?? this.#main, image, fetcherArgs, this.#hostsFlags);
      await fetcher.ready(this.options.signal);
      return fetchThrough(fetcher.child);
    });
    return (await this.#fetch)(url, init);
  }

  async stop(): Promise<void> {
    await this.#group.end().catch(() => undefined);
    await removeScratch(this.host.folders.root);
  }

  async #boot(signal: AbortSignal): Promise<void> {
    const { cli, folders } = this.host;
    const { services, main, internet } = this.options;
    // Commands run as any user of the image, whatever the worker's umask.
    await chmod(folders.jobs, 0o711);
    for (const script of await readdir(folders.jobs)) await chmod(join(folders.jobs, script), 0o644);

    const hosts = services.flatMap(({ names }) => names.map((name) => `--add-host=${name}:127.0.0.1`));
    let network = [...(internet ? [] : ['--network=none']), ...hosts];
    const mainImage = services.find(({ names }) => names[0] === main)?.image;
    if (services.length > 1 && mainImage) {
      // Any service may exit, so the network that they share belongs to a container that does nothing else.
      const holder = this.#group.add();
      await this.#group
        .run(holder, [...network, jobsFlag(folders)], mainImage, ['/bin/sh', join(inside.jobs, 'init.sh')])
        .ready(signal);
      if (!internet) {
        // Podman does not pass on the host names of a container that has no network to those that join it.
        const source = join(folders.root, 'hosts');
        await writeFile(source, `127.0.0.1 localhost ${services.flatMap(({ names }) => names).join(' ')}\n`);
        await chmod(source, 0o644);
        this.#hostsFlags = [mountFlag({ source, target: '/etc/hosts', writable: true })];
      }
      network = [`--network=container:${holder}`, ...this.#hostsFlags];
      this.#holder = holder;
    }
    for (const service of services) {
      const isMain = service.names[0] === main;
      const image = await inspectImage(service.image, cli);
      const name = this.#group.add();
      const flags = [...network, ...(isMain ? [jobsFlag(folders), ...this.host.flags] : [])];
      const command = service.command ?? (isMain ? waitForEver : undefined);
      await startService({ ...service, command }, image, { name, flags, scratch: folders.root, signal }, cli);
      if (!isMain) continue;
      this.#main = name;
      this.#user = service.user ?? (image.user || root);
      this.#env = { ...image.env, ...service.env };
      this.workdir = service.workdir ?? (image.workingDir || '/');
    }
  }

  #launchable(user: string): Launchable {
    const { cli } = this.host;
    return {
      env: this.#env,
      jobsDir: inside.jobs,
      launcherFlags: ['--container'],
      spawnShell: (args, stdio) => {
        // Only root can kill what a command started through sudo.
        const as = args[0]?.endsWith('/launcher.sh') ? user : root;
        return cli.spawnExec([`--user=${as}`, '--workdir=/', this.#main, '/bin/sh', ...args], stdio);
      },
      checkHealth: async (shell) => {
        if (this.#group.isEnding) return;
        await cli.checkExec(shell);
        if ((shell.exitCode ?? 0) > killedBySignal) await this.#throwIfKilled();
        if ([...this.#relays.values()].some(({ relay }) => !relay.isRunning))
          throw new Fault('infrastructure', 'The sandbox lost the relay that serves its forwarded ports');
      },
      end: () => this.#group.end(),
    };
  }

  /** No command can send SIGKILL to process 1, except by using up the container's memory. */
  async #throwIfKilled(): Promise<void> {
    if (this.#group.isEnding) return;
    const { Running, ExitCode, OOMKilled } = await this.host.cli.stateOf(this.#main);
    if (!Running && ExitCode === killedBySignal + 9 && !OOMKilled)
      throw new Fault('infrastructure', 'The sandbox was killed from outside');
  }

  /** A running container cannot be given another mount. */
  async #copyIn(mount: Mount, signal?: AbortSignal): Promise<void> {
    if (this.#placed.has(JSON.stringify(mount))) return;
    const asRoot = (...argv: string[]) =>
      this.host.cli.run(['exec', `--user=${root}`, '--workdir=/', this.#main, ...argv], signal);
    for (const { source, target, writable } of await resolveMounts([mount])) {
      const isFolder = (await stat(source)).isDirectory();
      await asRoot('mkdir', '-p', isFolder ? target : dirname(target));
      await this.host.cli.run(['cp', isFolder ? `${source}/.` : source, `${this.#main}:${target}`], signal);
      await asRoot('chmod', '-R', writable ? 'a+rwX' : 'a+rX', target);
    }
    this.#placed.add(JSON.stringify(mount));
  }

  async #forward(forward: Forward, signal?: AbortSignal): Promise<void> {
    const { port, socket } = forward;
    const open = this.#relays.get(port);
    if (open?.socket === socket) return;
    this.#relays.delete(port);
    await open?.relay.end();
    const relay = this.#group.relay(this.#holder ?? this.#main, await this.host.relayImage(signal), [
      forward,
    ]);
    await relay.ready(signal);
    this.#relays.set(port, { socket, relay });
  }
}

function jobsFlag({ jobs }: Folders): string {
  return mountFlag({ source: jobs, target: inside.jobs });
}
