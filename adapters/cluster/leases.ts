/** Clusters that live outside our processes, and the ways they are ended when a worker is not there to do it. */

import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { lastLines } from '../../domain/cluster/log.js';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf } from '../../domain/problems.js';
import { tryLock } from '../programs/lock.js';
import { withTimeLimit } from '../programs/time-limit.js';
import { userCacheDir } from '../services.js';
import { sha256 } from '../store/keys.js';
import type { Cluster, ClusterRequest } from './cluster.js';
import { openHost } from './host.js';
import { runTool, toolTimeoutMs } from './tools.js';

const lease = z.object({ format: z.literal(1), removal: z.array(z.array(z.string())) });

/** Commands that remove a cluster, and succeed where there is none. */
type Removal = z.infer<typeof lease>['removal'];

export interface Maker {
  removal(name: string): Removal;
  /** `run` gives a command's output. The command ends with the worker, so it cannot outlast the removal. */
  create(name: string, run: (argv: string[]) => Promise<string>): Promise<Omit<Cluster, 'close'>>;
}

const leaseDir = (env: Env): string => join(userCacheDir(env), 'clusters');

export async function leaseCluster(maker: Maker, request: ClusterRequest): Promise<Cluster> {
  const { env } = request;
  const nameAt = (nth: number): string => `retrial-${sha256(request.attempt).slice(0, 12)}-${nth}`;
  // The machine that ran an earlier try may be gone, and its lease with it.
  for (let nth = 1; nth < request.try; nth++) await remove(maker.removal(nameAt(nth)), env);
  const name = nameAt(request.try);
  const close = await takeLease(name, maker.removal(name), env);
  try {
    return { ...(await maker.create(name, (argv) => runTethered(argv, request))), close };
  } catch (error) {
    await close();
    throw error;
  }
}

/**
 * Records a cluster so that it is always removed, and returns the function that removes it. If this process dies
 * first, a watcher process removes the cluster; if that dies too, `retrial k8s sweep` does.
 */
async function takeLease(name: string, removal: Removal, env: Env): Promise<() => Promise<void>> {
  const path = join(leaseDir(env), name);
  const release = await tryLock(`${path}.lock`);
  if (!release) throw new Fault('infrastructure', `The cluster ${name} is in use`);
  await writeFile(`${path}.draft`, JSON.stringify({ format: 1, removal }));
  await rename(`${path}.draft`, `${path}.json`);
  const watchers = removal.map((argv) =>
    spawn('/bin/sh', ['-c', 'read -r _; sleep 1; exec "$@"', 'sh', ...argv], {
      env,
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    }),
  );
  return async () => {
    // What cannot be removed now keeps its lease for a later sweep: it is no reason to lose an attempt.
    await endLease(path, env).catch(() => undefined);
    for (const watcher of watchers) watcher.kill('SIGKILL');
    release();
  };
}

async function endLease(path: string, env: Env): Promise<void> {
  const file = `${path}.json`;
  // Its owner may have ended it since a sweep listed it.
  if (existsSync(file)) await remove(lease.parse(JSON.parse(await readFile(file, 'utf8'))).removal, env);
  for (const each of [file, `${path}.lock`]) await rm(each, { force: true });
}

async function remove(removal: Removal, env: Env): Promise<void> {
  for (const argv of removal) await runTool(argv, { env });
}

export interface Swept {
  name: string;
  error?: string;
}

/** Removes the clusters whose workers on this machine are gone. */
export async function sweepClusters(env: Env): Promise<Swept[]> {
  const swept: Swept[] = [];
  for (const file of await readdir(leaseDir(env)).catch(() => [])) {
    const name = /^(.+)\.json$/.exec(file)?.[1];
    const release = name && (await tryLock(join(leaseDir(env), `${name}.lock`)));
    if (!name || !release) continue;
    const error = await endLease(join(leaseDir(env), name), env).then(() => undefined, messageOf);
    release();
    swept.push({ name, error });
  }
  return swept;
}

async function runTethered(argv: string[], { env, signal }: ClusterRequest): Promise<string> {
  const host = await openHost(env);
  const running = withTimeLimit(toolTimeoutMs, signal, (limited) => host.exec({ argv, signal: limited }));
  const { code, stdout, stderr } = await running.finally(host.close);
  signal.throwIfAborted();
  if (code === 0) return stdout;
  throw new Fault('infrastructure', `${argv.join(' ')} failed: ${lastLines(stderr || stdout, 3)}`);
}
