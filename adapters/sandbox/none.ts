import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf } from '../../domain/problems.js';
import { type Listener, relay } from '../relay/relay.cjs';
import { copyInto, type Folders, withFolders } from './folders.js';
import { Daemon, didNotStart, type Instance, killIfAlive, routesOf } from './instance.js';
import { LocalSandbox } from './local-sandbox.js';
import { mountedPath, resolveMounts, systemPath } from './mounts.js';
import type { Forward, Mount, SandboxProvider } from './sandbox.js';

/** Each line lists the process groups that are alive. When the worker closes its input or dies, those are killed. */
const killerScript = `while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done`;

/** Runs commands as the user, in a copy of the base. They can read and reach whatever the user can. */
export function noSandbox(env: Env): SandboxProvider {
  return {
    name: 'none',
    // Not under RETRIAL_HOME, where tools that search upwards would find the user's project.
    start: (options) =>
      withFolders(tmpdir(), async (folders) => {
        if (options.base) await copyInto(folders.files, options.base);
        if (options.home) await copyInto(folders.home, options.home);
        const backend = { workdir: folders.files, boot: (mounts: Mount[]) => boot(folders, mounts, env) };
        return new LocalSandbox(folders, backend, options);
      }),
  };
}

async function boot(folders: Folders, mounts: Mount[], env: Env): Promise<Instance> {
  const moved = mounts.find(({ source, target = source }) => source !== target);
  if (moved) throw new Fault('permanent', `sandbox: none cannot show ${moved.source} at ${moved.target}`);
  await resolveMounts(mounts);
  const path = [...mountedPath(mounts), dirname(process.execPath), ...(env.PATH ? [env.PATH] : systemPath)];
  return new ProcessGroups(folders.jobs, { PATH: path.join(':'), HOME: folders.home, TMPDIR: folders.tmp });
}

/** With no namespace to end, each command gets a process group. A process that leaves its group is not found. */
class ProcessGroups implements Instance {
  readonly #groups = new Set<number>();
  readonly #relays: Listener[] = [];
  readonly #killer = new Daemon(['/bin/sh', '-c', killerScript], {}, ['pipe', 'ignore', 'ignore']);
  readonly #timer = setInterval(() => this.#listGroups(), 1000).unref();

  constructor(
    readonly jobsDir: string,
    readonly env: Record<string, string>,
  ) {}

  spawnShell(args: string[], stdio: StdioOptions): ChildProcess {
    // Once ended, nothing would kill it.
    const argv = this.#killer.child.stdin?.writable ? args : ['-c', 'exit 1'];
    const shell = spawn('/bin/sh', argv, { env: {}, cwd: '/', detached: true, stdio });
    if (shell.pid) this.#groups.add(shell.pid);
    this.#listGroups();
    return shell;
  }

  async forward(forwards: Forward[]): Promise<void> {
    try {
      for (const { from, to } of routesOf(forwards)) this.#relays.push(await relay(from, to));
    } catch (error) {
      throw didNotStart(messageOf(error));
    }
  }

  async checkHealth(): Promise<void> {}

  async end(): Promise<void> {
    clearInterval(this.#timer);
    for (const each of this.#relays.splice(0)) each.close();
    this.#listGroups();
    // An unconfined command may have killed the killer.
    for (const group of this.#groups) killIfAlive(-group);
    this.#groups.clear();
    await this.#killer.end();
  }

  /** Drops the groups that have ended, since the system may give their ids to processes that are not ours. */
  #listGroups(): void {
    for (const group of this.#groups) if (!killIfAlive(-group, 0)) this.#groups.delete(group);
    this.#killer.child.stdin?.write(`${[...this.#groups].join(' ')}\n`);
  }
}
