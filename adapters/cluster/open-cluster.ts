import { needsNode } from '../../domain/cluster/node-need.js';
import type { ClusterSetting } from '../../domain/cluster/setting.js';
import type { Cluster, ClusterRequest } from './cluster.js';
import { existingCluster } from './existing.js';
import { kindCluster } from './kind.js';
import { sweepClusters } from './leases.js';
import { localCluster } from './local/local.js';
import { virtualCluster } from './vcluster.js';

export async function openCluster(setting: ClusterSetting, request: ClusterRequest): Promise<Cluster> {
  const cluster = await provide(setting, request);
  if (!request.node || !cluster.lacksNode) return cluster;
  await cluster.close();
  throw needsNode(cluster.lacksNode);
}

async function provide(setting: ClusterSetting, request: ClusterRequest): Promise<Cluster> {
  if (setting.provider === 'local') return localCluster(setting, request);
  if (setting.provider === 'kubeconfig') return existingCluster(setting, request);
  await sweepClusters(request.env);
  return setting.provider === 'kind' ? kindCluster(setting, request) : virtualCluster(setting, request);
}
