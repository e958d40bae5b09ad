import { join } from 'node:path';
import type { ClusterOf } from '../../domain/cluster/setting.js';
import type { Env } from '../../domain/env.js';
import { requireProgram } from '../programs/programs.js';
import { userCacheDir } from '../services.js';
import type { Cluster, ClusterRequest } from './cluster.js';
import { sharedCluster } from './existing.js';
import { leaseCluster, type Maker } from './leases.js';
import { runTool } from './tools.js';

export async function kindCluster({ name }: ClusterOf<'kind'>, request: ClusterRequest): Promise<Cluster> {
  const { env, dir } = request;
  const kind = await requireProgram('kind', env);
  if (name !== undefined) {
    const text = await runTool([kind, 'get', 'kubeconfig', '--name', name], request);
    return sharedCluster(text, `the kind cluster ${name}`, request);
  }
  const access = { kubeconfig: join(dir, 'kubeconfig'), kubectl: await requireProgram('kubectl', env) };
  // Without --kubeconfig, kind edits the user's own file and changes its current context.
  const maker: Maker = {
    removal: (own) => [
      [
        kind,
        'delete',
        'cluster',
        '--name',
        own,
        '--kubeconfig',
        join(userCacheDir(env), 'clusters', `${own}.kubeconfig`),
      ],
    ],
    async create(own, run) {
      await run([
        kind,
        'create',
        'cluster',
        '--name',
        own,
        '--kubeconfig',
        access.kubeconfig,
        '--wait',
        '5m',
      ]);
      return {
        ...access,
        caveat: 'Tasks ran on the kind cluster provider, with a cluster for each attempt.',
      };
    },
  };
  return leaseCluster(maker, request);
}

export async function kindClusters(env: Env): Promise<string[]> {
  return (await runTool([await requireProgram('kind', env), 'get', 'clusters'], { env })).split('\n');
}
