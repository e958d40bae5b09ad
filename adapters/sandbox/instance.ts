/** What bubblewrap, containers and `none` each supply to `LocalSandbox`, and the helper processes that they share. */
import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { loopback, type Route } from '../relay/relay.cjs';
import type { Forward, Mount } from './sandbox.js';

export interface Backend {
  /** The workspace as commands see it. */
  readonly workdir: string;
  /** Whether `Folders.files` holds only what was written, as the upper layer of an overlay. */
  readonly isOverlay?: boolean;
  boot(mounts: Mount[], signal?: AbortSignal): Promise<Instance>;
}

/** The running part of a sandbox: its processes, network and root folder. Its files outlast it. */
export interface Instance {
  /** The variables that every command starts with. */
  readonly env: Record<string, string>;
  /** Where commands see `Folders.jobs`. */
  readonly jobsDir: string;
  /** Options for scripts/launcher.sh. */
  readonly launcherFlags?: string[];
  /** Where the worker sees an overlay, base and changes together. */
  readonly mergedDir?: string;
  /** Starts `sh` inside, in a new session. The process returned is outside, and ends as that shell does. */
  spawnShell(args: string[], stdio: StdioOptions): ChildProcess;
  forward(forwards: Forward[], signal?: AbortSignal): Promise<void>;
  /** Throws if a shell ended because something outside the sandbox failed, which no command can cause. */
  checkHealth(shell: ChildProcess): Promise<void>;
  /** Resolves once every process inside is gone. */
  end(): Promise<void>;
}

/** A process that runs until its standard input closes, as it does when the worker dies. */
export class Daemon {
  readonly child: ChildProcess;
  readonly exited: Promise<void>;
  readonly #ready: Promise<boolean>;
  #stderr = '';

  constructor([program = '', ...args]: string[], env: Env, stdio: StdioOptions = ['pipe', 'ignore', 'pipe']) {
    // Detached, so that a Ctrl-C reaches only the worker, which decides what to stop.
    this.child = spawn(program, args, { env, cwd: '/', detached: true, stdio });
    this.child.stdin?.on('error', () => undefined);
    this.exited = exitOf(this.child);
    this.#ready = new Promise((resolve) => {
      this.child.stderr?.on('data', (chunk) => {
        this.#stderr = (this.#stderr + chunk).slice(-2000);
        if (/^ready$/m.test(this.#stderr)) resolve(true);
      });
      this.child.once('close', () => resolve(false));
      this.child.once('error', ({ message }) => {
        this.#stderr = message;
      });
    });
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Waits for the line "ready" on its stderr. */
  async ready(signal?: AbortSignal): Promise<void> {
    const isReady = await unlessAborted(this.#ready, signal);
    signal?.throwIfAborted();
    if (!isReady) throw didNotStart(this.#stderr);
  }

  end(): Promise<void> {
    this.child.stdin?.end();
    return this.exited;
  }
}

export function didNotStart(reason: string): Fault {
  return new Fault('infrastructure', `The sandbox did not start: ${reason.trim()}`);
}

/** For `Instance.checkHealth`. Only something outside the sandbox can signal its daemon, or end one of its relays. */
export function checkDaemons(main: Daemon, relays: Daemon[]): void {
  const { signalCode } = main.child;
  if (signalCode) throw new Fault('infrastructure', `The sandbox was killed by ${signalCode}`);
  if (main.isRunning && relays.some((relay) => !relay.isRunning)) {
    throw new Fault('infrastructure', 'The sandbox lost the relay that serves its forwarded ports');
  }
}

export function routesOf(forwards: Forward[]): Route[] {
  return forwards.map(({ port, socket }) => ({ from: loopback(port), to: { path: socket } }));
}

/** Also resolves for a program that could not be started. */
export function exitOf(child: ChildProcess): Promise<void> {
  return new Promise((resolve) => child.once('exit', () => resolve()).once('error', () => resolve()));
}

/** Undefined if the signal aborts first. The work itself goes on. */
export async function unlessAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
  let onAbort = (): void => undefined;
  const aborted = new Promise<undefined>((resolve) => {
    onAbort = () => resolve(undefined);
  });
  if (signal?.aborted) onAbort();
  signal?.addEventListener('abort', onAbort);
  try {
    return await Promise.race([work, aborted]);
  } finally {
    signal?.removeEventListener('abort', onAbort);
  }
}

/** Whether there was such a process, or such a group if `pid` is negative. */
export function killIfAlive(pid: number, signal: NodeJS.Signals | 0 = 'SIGKILL'): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}
