import { join } from 'node:path';
import type { ClusterOf } from '../../domain/cluster/setting.js';
import { userPath } from '../paths.js';
import { tryLock } from '../programs/lock.js';
import { requireProgram } from '../programs/programs.js';
import { waitUntil } from '../programs/servers.js';
import { userCacheDir } from '../services.js';
import { sha256 } from '../store/keys.js';
import type { Cluster, ClusterRequest } from './cluster.js';
import { saveKubeconfig } from './kubeconfig.js';
import { kubectl, runTool } from './tools.js';

/** Scripts and agents get a copy that holds the one context, so they reach no other and change no file. */
export async function existingCluster(
  setting: ClusterOf<'kubeconfig'>,
  request: ClusterRequest,
): Promise<Cluster> {
  const context = setting.context ? [`--context=${setting.context}`] : [];
  const view = ['config', 'view', `--kubeconfig=${userPath(setting.kubeconfig, request.folder)}`, ...context];
  const program = await requireProgram('kubectl', request.env);
  const text = await runTool([program, ...view, '--minify', '--flatten'], request);
  const named = setting.context ? `, context ${setting.context}` : '';
  return sharedCluster(text, `an existing cluster (provider kubeconfig${named})`, request);
}

/**
 * The run's workflow keeps its own attempts at one task from overlapping. This lock does the same between runs
 * on this machine.
 */
export async function sharedCluster(text: string, what: string, request: ClusterRequest): Promise<Cluster> {
  const { dir, env, task, signal } = request;
  const access = {
    kubeconfig: await saveKubeconfig(dir, text),
    kubectl: await requireProgram('kubectl', env),
  };
  await kubectl(access, ['get', '--raw=/version', '--request-timeout=60s'], request);
  // A user who may not list nodes may still run pods.
  const nodes = await kubectl(access, ['get', 'nodes', '--output=name'], request).catch(() => undefined);
  const server = /server: (.*)/.exec(text)?.[1];
  const lock = join(userCacheDir(env), 'tasks', `${sha256(`${server} ${task}`)}.lock`);
  const waiting = { timeoutMs: Number.POSITIVE_INFINITY, everyMs: 500, signal };
  const release = await waitUntil('its turn at the task', () => tryLock(lock), waiting);
  return {
    ...access,
    lacksNode: nodes === '' ? 'it lists no nodes' : undefined,
    caveat: `Tasks shared ${what}, where one task can disturb another.`,
    close: async () => release(),
  };
}
