import { mkdir, mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { testCluster } from '../../kinds/ops/support/cluster.js';
import { standInRegistry } from '../../kinds/ops/support/stand-in-registry.js';
import { addNode } from './podman.js';

/** A local cluster whose only registry is a stand-in, in which every `node` image is this machine's BusyBox and Node. */
export async function podCluster() {
  const extras = await mkdtemp(join(tmpdir(), 'retrial-images-'));
  const root = join(extras, 'node');
  for (const folder of ['bin', 'usr/bin']) await mkdir(join(root, folder), { recursive: true });
  await symlink('/bin/busybox', join(root, 'usr/bin/env'));
  await addNode(root);
  const registry = await standInRegistry(extras);
  await rm(extras, { recursive: true });
  const cluster = await testCluster(registry.url);
  return {
    ...cluster,
    /** The sandboxes' Jobs and pods. */
    async leftovers() {
      const names = await cluster.kubectl([
        'get',
        'jobs,pods',
        '-A',
        '-l',
        'app.kubernetes.io/managed-by=retrial',
        '-o',
        'name',
      ]);
      return names.split('\n').filter(Boolean);
    },
    async close() {
      await cluster.close();
      registry.close();
    },
  };
}
