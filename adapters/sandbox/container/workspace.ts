import { mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { clearMountPoints, type Folders, mountPoints } from '../folders.js';
import { launcherArgv, neverStarted, withJob } from '../job.js';
import { hiddenIn, inside, mountedPath, resolveMounts, systemPath } from '../mounts.js';
import type { Command, Exit, Mount, View, Workspace } from '../sandbox.js';
import { removeScratch } from '../scratch.js';
import { supervise } from '../supervise.js';
import { type Engine, mountFlag } from './engine.js';
import { findImage, type Image } from './image.js';
import { withTunnel } from './tunnel.js';

/** What an engine's client exits with when the engine fails or shuts down, though a command may as well. */
const ambiguousCodes = [125, 137, 143, 255];

export interface Plan {
  engine: Engine;
  image: Image;
  relayImage: string;
  /** That image, if it has been found already. */
  relay?: Image;
  path: string;
  limits: string[];
  mounts: Mount[];
  /** Hidden even inside a declared mount. */
  hidden: string[];
}

/** Each command gets a new container, so that no process outlives it. */
export class ContainerWorkspace implements Workspace {
  readonly path: string;
  readonly view: View;
  #relay?: Image;

  constructor(
    private readonly folders: Folders,
    private readonly plan: Plan,
  ) {
    this.path = plan.path;
    this.#relay = plan.relay;
    this.view = { wrapper: [], dir: folders.files, written: folders.files };
  }

  async exec(command: Command): Promise<Exit> {
    const { engine, relayImage } = this.plan;
    const { forwards = [], signal } = command;
    if (forwards.length === 0) return this.run(command, 'none');
    try {
      // Each workspace pulls for itself, so that one attempt's cancel fails no other.
      this.#relay ??= await findImage(relayImage, engine, signal);
    } catch (error) {
      if (signal?.aborted) return neverStarted;
      throw error;
    }
    const tunnel = { engine, image: this.#relay.id, forwards };
    return withTunnel(tunnel, (tunnelled) => this.run(command, tunnelled));
  }

  close(): Promise<void> {
    return removeScratch(this.folders.root);
  }

  private async run(command: Command, network: string): Promise<Exit> {
    const { engine, image, limits } = this.plan;
    const declared = [...this.plan.mounts, ...(command.mounts ?? [])];
    const mounts = await this.mountsFor(declared);
    const PATH = [...mountedPath(declared), ...(image.env.PATH ? [image.env.PATH] : systemPath)].join(':');
    const env = { ...image.env, PATH, HOME: inside.home, USER: 'agent', TMPDIR: '/tmp' };
    return withJob(this.folders.root, command, { cwd: this.path, env }, async (dir) => {
      const flags = [
        `--network=${network}`,
        ...limits,
        ...[...mounts, { source: dir, target: inside.job }].map(mountFlag),
      ];
      // Engines hand the user's proxy settings, passwords and all, to every container.
      const { argv, remove } = engine.container(flags, image.id, ['env', '-i', ...launcherArgv(inside.job)]);
      const exit = await supervise({ argv, env: engine.env, confined: true, force: remove }, command);
      // A client that was killed while it started may have left its container behind.
      if (exit.killed) await remove();
      if (exit.code && ambiguousCodes.includes(exit.code)) await engine.ask('version');
      return exit;
    });
  }

  private async mountsFor(declared: Mount[]): Promise<Mount[]> {
    const { root, files, home, tmp } = this.folders;
    const lasting = [
      { source: files, target: this.path, writable: true },
      { source: home, target: inside.home, writable: true },
      { source: tmp, target: '/tmp', writable: true },
    ];
    const mounts = await resolveMounts(declared);
    await clearMountPoints(lasting, mounts);
    // A daemon would make them as root, and the worker could not remove them.
    for (const { path, source } of mountPoints(lasting, mounts)) {
      const isFolder = (await stat(source)).isDirectory();
      await mkdir(isFolder ? path : dirname(path), { recursive: true });
      if (!isFolder) await writeFile(path, '', { flag: 'a' });
    }
    const nothing = join(root, 'nothing');
    await mkdir(nothing, { recursive: true });
    const covers = hiddenIn(mounts, this.plan.hidden).map((target) => ({ source: nothing, target }));
    return [...lasting, ...mounts, ...covers];
  }
}
