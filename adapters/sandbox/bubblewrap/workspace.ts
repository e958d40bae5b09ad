import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { clearMountPoints, copyInto, type Folders } from '../folders.js';
import { launcherArgv, neverStarted, withJob } from '../job.js';
import { forwardsInside, inside, mountedPath, resolveMounts } from '../mounts.js';
import type { Command, Exit, Mount, View, Workspace } from '../sandbox.js';
import { removeScratch } from '../scratch.js';
import { supervise } from '../supervise.js';
import { bind, fileSystem, type Hidden, programPath } from './file-system.js';

const confinement = [
  ...['--unshare-all', '--unshare-user', '--uid', '1000', '--gid', '1000', '--cap-drop', 'ALL'],
  ...['--hostname', 'sandbox', '--new-session', '--die-with-parent', '--as-pid-1'],
  ...['--proc', '/proc', '--dev', '/dev', '--chdir', '/'],
];

export interface Plan {
  bwrap: string;
  base?: string;
  overlay: boolean;
  mounts: Mount[];
  hidden: Hidden;
}

export class BubblewrapWorkspace implements Workspace {
  readonly path = '/workspace';
  private lastTurn: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly folders: Folders,
    private readonly plan: Plan,
  ) {}

  static async open(folders: Folders, plan: Plan): Promise<Workspace> {
    if (plan.overlay) await Promise.all(['work', 'view'].map((name) => mkdir(join(folders.root, name))));
    else if (plan.base) await copyInto(folders.files, plan.base);
    return new BubblewrapWorkspace(folders, plan);
  }

  get view(): View {
    const { root, files } = this.folders;
    if (!this.plan.overlay) return { wrapper: [], dir: files, written: files };
    const dir = join(root, 'view');
    const host = ['--unshare-user', '--die-with-parent', '--dev-bind', '/', '/'];
    return { wrapper: [this.plan.bwrap, ...host, ...this.filesAt(dir)], dir, written: files };
  }

  /** The kernel leaves two mounts of one overlay undefined, so its commands wait for each other. */
  exec(command: Command): Promise<Exit> {
    if (!this.plan.overlay) return this.run(command);
    return new Promise((resolve, reject) => {
      const giveUp = (): void => resolve(neverStarted);
      if (command.signal?.aborted) return giveUp();
      command.signal?.addEventListener('abort', giveUp);
      this.lastTurn = this.lastTurn.then(() => {
        command.signal?.removeEventListener('abort', giveUp);
        return this.run(command).then(resolve, reject);
      });
    });
  }

  close(): Promise<void> {
    return removeScratch(this.folders.root);
  }

  private filesAt(target: string): string[] {
    const { root, files } = this.folders;
    return this.plan.overlay && this.plan.base
      ? ['--overlay-src', this.plan.base, '--overlay', files, join(root, 'work'), target]
      : ['--bind', files, target];
  }

  private async run(command: Command): Promise<Exit> {
    const { root, files, home, tmp } = this.folders;
    const declared = [...this.plan.mounts, ...(command.mounts ?? [])];
    const { forwards, mounts: sockets } = forwardsInside(command.forwards ?? []);
    const mounts = await resolveMounts([...declared, ...sockets]);
    const lasting = [
      { source: home, target: inside.home, writable: true },
      { source: tmp, target: '/tmp', writable: true },
    ];
    await clearMountPoints([...lasting, { source: files, target: this.path, writable: true }], mounts);
    const path = [...mountedPath(declared), ...programPath()].join(':');
    const env = { PATH: path, HOME: inside.home, USER: 'agent', TMPDIR: '/tmp' };
    const setting = { cwd: this.path, env, forwards, jobPath: inside.job };
    return withJob(root, command, setting, async (dir) => {
      const own = [...lasting, { source: dir, target: inside.job }].map(bind);
      own.push({ target: this.path, args: this.filesAt(this.path) });
      const argv = [
        this.plan.bwrap,
        ...confinement,
        ...(await fileSystem(own, mounts, this.plan.hidden)),
        ...launcherArgv(inside.job),
      ];
      return supervise({ argv, confined: true }, command);
    });
  }
}
