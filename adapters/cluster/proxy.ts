import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { spawnTethered, type Tethered, waitUntil } from '../programs/servers.js';
import type { KubectlTarget } from './cluster.js';
import { kubectlEnv } from './tools.js';

/** The cluster's API at a socket in `dir`, for a sandbox, which then needs no network and holds no credentials. */
export async function openProxy(
  cluster: KubectlTarget,
  dir: string,
  { env, signal }: { env: Env; signal: AbortSignal },
): Promise<{ socket: string; server: Tethered }> {
  const [socket, logFile] = [join(dir, 'proxy.sock'), join(dir, 'proxy.log')];
  // kubectl proxy's default request filter would refuse exec and attach, so it is turned off.
  const argv = [
    cluster.kubectl,
    'proxy',
    `--unix-socket=${socket}`,
    '--disable-filter',
    '--append-server-path',
  ];
  const server = spawnTethered(argv, { logFile, env: { ...env, ...kubectlEnv(cluster.kubeconfig) } });
  try {
    await waitUntil('kubectl proxy', () => !server.running || existsSync(socket), { signal });
    if (server.running) return { socket, server };
    throw new Fault('infrastructure', `kubectl proxy ended: ${await readFile(logFile, 'utf8')}`);
  } catch (error) {
    await server.stop(0);
    throw error;
  }
}
