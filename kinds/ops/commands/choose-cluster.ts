import { availableParallelism, totalmem } from 'node:os';
import { kindClusters } from '../../../adapters/cluster/kind.js';
import { onPath } from '../../../adapters/programs/programs.js';
import type { ClusterSetting } from '../../../domain/cluster/setting.js';
import type { Env } from '../../../domain/env.js';
import { InputError, messageOf } from '../../../domain/problems.js';
import { isShared } from '../schema/settings.js';
import type { RunFlags } from './bench/flags.js';
import type { CreationPolicy } from './bench/matrix.js';
import { type K8sOptions, pathOf } from './paths.js';

/** The cluster that k8s-ai-bench makes and keeps. People load images into it. */
const keptCluster = 'k8s-ai-bench-eval';

const refuse = (field: string, message: string, fix: string): InputError =>
  new InputError([{ field, message, fix }]);

export async function chooseCluster(
  flags: RunFlags,
  policy: CreationPolicy,
  options: K8sOptions & { env: Env },
): Promise<ClusterSetting> {
  const { clusterProvider, hostClusterContext: hostContext } = flags;
  const kubeconfig = flags.kubeconfig && pathOf(flags.kubeconfig, options);
  if (clusterProvider === 'vcluster') {
    if (!hostContext) {
      throw refuse(
        '--host-cluster-context',
        'is required with vcluster',
        'Name the context of the cluster that hosts it',
      );
    }
    const hostKubeconfig = flags.hostClusterKubeconfig
      ? pathOf(flags.hostClusterKubeconfig, options)
      : kubeconfig;
    return {
      provider: 'vcluster',
      hostContext,
      hostKubeconfig,
      ingressIp: flags.hostClusterIngressExternalIp,
    };
  }
  if (clusterProvider === 'local') return { provider: 'local' };
  const own = clusterProvider === 'kind' || onPath('kind', options.env) ? 'kind' : 'local';
  if (clusterProvider === 'kubeconfig' || policy === 'DoNotCreate') {
    if (kubeconfig) return { provider: 'kubeconfig', kubeconfig, isolated: own };
    const fix = 'Pass --kubeconfig ~/.kube/config for your current context, or --cluster-provider local';
    throw refuse(
      '--kubeconfig',
      'is required to run on an existing cluster, which tasks change and delete from',
      fix,
    );
  }
  if (own === 'local') return { provider: 'local' };
  const existing = await kindClusters(options.env).catch((error) => {
    throw refuse(
      '--cluster-provider',
      messageOf(error),
      'kind needs Docker or Podman. --cluster-provider local does not',
    );
  });
  const isKept = policy === 'CreateIfNotExist' && existing.includes(keptCluster);
  return { provider: 'kind', name: isKept ? keptCluster : undefined };
}

/**
 * One at a time on a shared cluster, where tasks would damage each other. Otherwise as many as the cores and
 * memory allow, since each gets a cluster.
 */
export function autoConcurrency(cluster: ClusterSetting): number {
  if (isShared(cluster)) return 1;
  if (cluster.provider === 'vcluster') return 8;
  return Math.max(1, Math.min(8, availableParallelism(), Math.floor(totalmem() / 2 ** 31)));
}
