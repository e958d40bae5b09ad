import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { realpathSync, writeFileSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { relayArgs } from '../../relay/relay.cjs';
import { checkDaemons, Daemon, exitOf, type Instance, killIfAlive, routesOf } from '../instance.js';
import { inside } from '../mounts.js';
import type { Forward } from '../sandbox.js';

export const workdir = '/workspace';
const agentId = 1000;

const confinement = [
  ...['--unshare-all', '--unshare-user', '--cap-drop', 'ALL'],
  ...['--hostname', 'sandbox', '--new-session', '--die-with-parent', '--as-pid-1'],
  ...['--proc', '/proc', '--dev', '/dev', '--chdir', '/'],
  ...['--info-fd', '3', '--userns-block-fd', '4'],
];

/**
 * `--die-with-parent` reaches the sandbox's first process only once that is set up. If bwrap dies sooner, that process
 * waits for it for ever. So a guard kills bwrap's process group if descriptor 5 closes before a line comes on it.
 */
const guarded = '{ read _ <&5 || kill -KILL 0; } 2>&- 3>&- 4>&- & exec "$@" 5<&-';

/** The paths of bubblewrap, and of the programs from util-linux that enter its namespaces. */
export type Programs = Record<'bwrap' | 'nsenter' | 'setpriv' | 'setsid', string>;

/** One bwrap holds the namespaces, and each command joins them from outside, so nothing inside serves commands. */
export class BubblewrapInstance implements Instance {
  readonly jobsDir = inside.jobs;
  readonly #relays: Daemon[] = [];
  readonly #shells = new Map<ChildProcess, Promise<unknown>>();
  #ending?: Promise<void>;

  private constructor(
    private readonly programs: Programs,
    readonly env: Record<string, string>,
    private readonly bwrap: Daemon,
    /** Process 1 of the sandbox: its id on the worker, and its folder in /proc. */
    private readonly init: { pid: number; folder: FileHandle },
    private readonly sharesNetwork: boolean,
  ) {}

  static async boot(
    programs: Programs,
    fileSystem: string[],
    env: Record<string, string>,
    sharesNetwork: boolean,
  ): Promise<Instance> {
    const argv = [
      ...['/bin/sh', '-c', guarded, 'sh', programs.bwrap],
      ...confinement,
      ...(sharesNetwork ? ['--share-net'] : []),
      ...fileSystem,
      '/bin/sh',
      join(inside.jobs, 'init.sh'),
    ];
    const bwrap = new Daemon(argv, {}, ['pipe', 'ignore', 'pipe', 'pipe', 'pipe', 'pipe']);
    const [info, gate, guard] = bwrap.child.stdio.slice(3) as [Duplex, Duplex, Duplex];
    bwrap.child.once('exit', () => guard.destroy());
    try {
      const pid = Number(/"child-pid": *(\d+)/.exec(await text(info))?.[1]);
      // With no process id bwrap has failed, and `ready` says why.
      if (pid) mapUser(pid);
      gate.on('error', () => undefined).end('\n');
      await bwrap.ready();
      guard.on('error', () => undefined).end('\n');
      const folder = await open(`/proc/${pid}`);
      return new BubblewrapInstance(programs, env, bwrap, { pid, folder }, sharesNetwork);
    } catch (error) {
      gate.destroy();
      await bwrap.end();
      throw error;
    }
  }

  get mergedDir(): string {
    return join(this.#initDir, 'root', workdir);
  }

  spawnShell(args: string[], stdio: StdioOptions): ChildProcess {
    const { setpriv, setsid } = this.programs;
    const namespaces = ['user', 'mnt', 'pid', 'ipc', 'uts', 'cgroup', ...(this.sharesNetwork ? [] : ['net'])];
    // The link /bin lies in the sandbox's writable root, and the folder that it leads to does not.
    const sh = join(realpathSync('/bin'), 'sh');
    const argv = ['--no-new-privs', ...this.#enter(namespaces), setsid, sh, ...args];
    const shell = spawn(setpriv, argv, { env: {}, cwd: '/', detached: true, stdio });
    this.#shells.set(
      shell,
      exitOf(shell).then(() => this.#shells.delete(shell)),
    );
    return shell;
  }

  /** The relay joins the sandbox's network alone, so commands can neither see it nor signal it. */
  async forward(forwards: Forward[]): Promise<void> {
    const args = relayArgs({ routes: routesOf(forwards), endsWithStdin: true });
    const relay = new Daemon([...this.#enter(['user', 'net']), process.execPath, ...args], {});
    this.#relays.push(relay);
    await relay.ready();
  }

  async checkHealth(): Promise<void> {
    if (!this.#ending) checkDaemons(this.bwrap, this.#relays);
  }

  end(): Promise<void> {
    this.#ending ??= this.#end();
    return this.#ending;
  }

  async #end(): Promise<void> {
    // The kernel kills the rest with process 1. bwrap exits once they are all gone.
    if (this.bwrap.isRunning) killIfAlive(this.init.pid);
    // nsenter suspends itself when its child is suspended, and the sandbox cannot end until it reaps that child.
    for (const shell of this.#shells.keys()) shell.kill('SIGCONT');
    await Promise.all([...[this.bwrap, ...this.#relays].map((each) => each.end()), ...this.#shells.values()]);
    await this.init.folder.close();
  }

  /** Through the open folder, which leads nowhere once the process has ended. Its id could go to another process. */
  get #initDir(): string {
    return this.#ending ? '/dev/null' : `/proc/${process.pid}/fd/${this.init.folder.fd}`;
  }

  #enter(namespaces: string[]): string[] {
    const flags = namespaces.map(
      (name) => `--${name === 'mnt' ? 'mount' : name}=${this.#initDir}/ns/${name}`,
    );
    return [this.programs.nsenter, '--preserve-credentials', ...flags];
  }
}

/**
 * Makes the worker's user the sandbox's. bwrap's own `--uid` would nest a second user namespace inside the one that
 * owns the mounts, and only root could then enter them.
 */
function mapUser(pid: number): void {
  writeFileSync(`/proc/${pid}/setgroups`, 'deny');
  writeFileSync(`/proc/${pid}/uid_map`, `${agentId} ${process.getuid?.()} 1`);
  writeFileSync(`/proc/${pid}/gid_map`, `${agentId} ${process.getgid?.()} 1`);
}
