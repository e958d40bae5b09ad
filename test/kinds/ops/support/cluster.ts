import { tmpdir } from 'node:os';
import { findNodeSupport } from '../../../../adapters/cluster/local/node-support.js';
import { openCluster } from '../../../../adapters/cluster/open-cluster.js';
import { kubectl } from '../../../../adapters/cluster/tools.js';
import { makeScratch, removeScratch } from '../../../../adapters/sandbox/scratch.js';
import { lacks, lacksOnPath, lacksPrograms } from '../../../support/programs.js';

export const lacksControlPlane = () => lacksPrograms('etcd', 'kube-apiserver', 'kubectl');

export async function lacksNode() {
  const support = await findNodeSupport(process.env);
  return lacks(`a node (${support})`, typeof support !== 'string') || lacksOnPath('busybox', 'catatonit');
}

/** A real local cluster: a control plane, with a node where `mirror` says where its images come from. */
export async function testCluster(mirror?: string) {
  const dir = await makeScratch(tmpdir());
  const env = { ...process.env, RETRIAL_REGISTRY_MIRROR: mirror };
  const request = {
    attempt: 'test',
    try: 1,
    task: 'test',
    node: Boolean(mirror),
    folder: dir,
    dir,
    env,
  };
  const cluster = await openCluster(
    { provider: 'local' },
    { ...request, signal: new AbortController().signal },
  );
  return {
    kubeconfig: cluster.kubeconfig,
    kubectl: (args: string[], input?: string) => kubectl(cluster, args, { env, input }),
    async close() {
      await cluster.close();
      await removeScratch(dir);
    },
  };
}
