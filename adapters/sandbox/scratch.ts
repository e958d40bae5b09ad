import { createHash } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, realpath, rm, stat } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Services } from '../services.js';

const pidNamespace = existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : '';
/** Identifies the host and PID namespace, outside which a folder's process id cannot be checked. */
const machine = createHash('sha256').update(`${hostname()} ${pidNamespace}`).digest('hex').slice(0, 8);
const abandonedAfterMs = 7 * 24 * 3600_000;
const sweeps = new Map<string, Promise<void>>();

export function scratchOf({ cacheDir }: Services): string {
  return join(cacheDir, 'scratch');
}

/** A new private folder, named after this process so that another can remove it if this one dies. */
export async function makeScratch(parent: string): Promise<string> {
  await mkdir(parent, { recursive: true });
  await sweepOnce(parent);
  return mkdtemp(join(await realpath(parent), `retrial-${machine}-${process.pid}-`));
}

/** A socket's path is cut, silently, at about a hundred bytes, so this folder's is short. */
export function makeSocketFolder(): Promise<string> {
  return makeScratch(Buffer.byteLength(tmpdir()) < 50 ? tmpdir() : '/tmp');
}

export async function withScratch<T>(parent: string, use: (dir: string) => Promise<T>): Promise<T> {
  const dir = await makeScratch(parent);
  try {
    return await use(dir);
  } finally {
    await removeScratch(dir);
  }
}

/** `fs.rm` alone fails on folders that were made unreadable or nested past PATH_MAX. */
export async function removeScratch(dir: string): Promise<void> {
  const script = 'chmod -R u+rwx "$1"; rm -rf "$1"';
  // What cannot be removed now is left to a later sweep: it is no reason to lose an attempt.
  await rm(dir, { recursive: true, force: true }).catch(() =>
    execa('/bin/sh', ['-c', script, 'sh', dir], { stdio: 'ignore', reject: false }),
  );
}

/** Removes what killed processes left. Without this, that would stay until this process needed a folder of its own. */
export async function sweepScratch(services: Services): Promise<void> {
  await Promise.all([scratchOf(services), tmpdir()].map(sweepOnce));
}

async function sweepOnce(parent: string): Promise<void> {
  if (!sweeps.has(parent)) sweeps.set(parent, sweep(parent));
  await sweeps.get(parent);
}

async function sweep(parent: string): Promise<void> {
  for (const name of await readdir(parent).catch(() => [])) {
    const [, owner, pid] = /^retrial-([0-9a-f]{8})-(\d+)-\w{6}$/.exec(name) ?? [];
    const found = owner && (await stat(join(parent, name)).catch(() => undefined));
    if (!found || found.uid !== process.getuid?.()) continue;
    const abandoned =
      owner === machine ? !isAlive(Number(pid)) : Date.now() - found.mtimeMs > abandonedAfterMs;
    if (abandoned) await removeScratch(join(parent, name));
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
