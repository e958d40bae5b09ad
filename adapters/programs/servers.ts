import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import type { Env } from '../../domain/env.js';

export function freePort(preferred?: number): Promise<number> {
  return getPort({ host: '127.0.0.1', port: preferred });
}

export interface Tethered {
  /** Resolves when the server has ended, for whatever reason. */
  readonly ended: Promise<void>;
  readonly running: boolean;
  /** The id of its process group. */
  readonly pid: number;
  /** Asks it to end and, after the grace period, makes it. */
  stop(graceMs?: number): Promise<void>;
}

/** Runs the server beside a watcher that kills the whole process group once our pipe to it closes. */
const tether = `exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-`;

/** Starts a server that cannot outlive this process, even after `kill -9`, and that Ctrl-C does not reach. */
export function spawnTethered(
  argv: string[],
  options: { logFile: string; env?: Env; cwd?: string; uid?: number; gid?: number },
): Tethered {
  const { logFile, ...rest } = options;
  const log = openSync(logFile, 'a');
  const child = spawn('/bin/sh', ['-c', tether, 'sh', ...argv], {
    ...rest,
    detached: true,
    stdio: ['pipe', log, log],
  });
  closeSync(log);
  let running = true;
  const ended = new Promise<void>((resolve) => {
    child.once('exit', () => resolve()).once('error', () => resolve());
  }).then(() => {
    running = false;
    child.stdin?.destroy();
  });
  return {
    ended,
    get running() {
      return running;
    },
    pid: child.pid ?? Number.NaN,
    async stop(graceMs = 5000) {
      child.kill('SIGTERM');
      const timer = setTimeout(() => child.kill('SIGKILL'), graceMs);
      await ended;
      clearTimeout(timer);
    },
  };
}

/** Polls until `probe` gives something truthy, and returns it. A probe that throws ends the wait. */
export async function waitUntil<T>(
  what: string,
  probe: () => T | Promise<T>,
  {
    timeoutMs = 120_000,
    everyMs = 50,
    signal,
  }: { timeoutMs?: number; everyMs?: number; signal?: AbortSignal } = {},
): Promise<NonNullable<Exclude<T, false>>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const found = await probe();
    if (found) return found as NonNullable<Exclude<T, false>>;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what} after ${timeoutMs / 1000} s`);
    await sleep(everyMs, undefined, { signal });
  }
}
