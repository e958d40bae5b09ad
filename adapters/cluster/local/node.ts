import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ControlPlane } from './control-plane.js';
import type { ImageRoute } from './image-route.js';
import { flags, network, type ServerHost } from './server-host.js';
import type { Servers } from './servers.js';

export const nodePrograms = ['kubelet', 'kube-proxy', 'coredns'] as const;

const nodeName = 'node';

export interface Runtime {
  images: ImageRoute;
  overlays: boolean;
  singleId: boolean;
}

const socketOf = (serverHost: ServerHost): string => join(serverHost.stateDir, 'containerd.sock');

/** Needs no control plane, so it starts beside it. */
export async function startRuntime(
  serverHost: ServerHost,
  { images, overlays, singleId }: Runtime,
): Promise<void> {
  for (const [registry, text] of Object.entries(images.hosts)) {
    await serverHost.write(`registries/${registry}/hosts.toml`, text);
  }
  await serverHost.write('cni/pods.conflist', await template('pods.conflist', { pods: network.pods }));
  const config = await template('containerd.toml', {
    state: serverHost.stateDir,
    socket: socketOf(serverHost),
    snapshotter: overlays ? 'overlayfs' : 'native',
    runc: singleId ? await serverHost.write('runc', await template('runc-single-id.sh', {})) : 'runc',
  });
  serverHost.start(
    'containerd',
    flags({ config: await serverHost.write('containerd.toml', config) }),
    images.env,
  );
}

export async function startNode(
  serverHost: ServerHost,
  servers: Servers,
  { api, kubeconfig }: ControlPlane,
): Promise<void> {
  const configured = async (name: string): Promise<string> =>
    serverHost.write(name, await template(name, { ...network, kubeconfig, socket: socketOf(serverHost) }));
  await servers.until('containerd', () => existsSync(socketOf(serverHost)));
  const identity = { 'hostname-override': nodeName };
  const config = await configured('kubelet.yaml');
  serverHost.start(
    'kubelet',
    flags({ ...identity, config, kubeconfig, 'node-ip': network.node, 'oom-score-adj': 0 }),
  );
  serverHost.start('coredns', ['-conf', await configured('Corefile')]);
  await servers.until('a storage class', () =>
    api.call('/apis/storage.k8s.io/v1/storageclasses', storageClass),
  );

  const node = (): Promise<string | undefined> => api.call(`/api/v1/nodes/${nodeName}`);
  await servers.until('the node to register', node);
  serverHost.start('kube-proxy', flags({ ...identity, config: await configured('kube-proxy.yaml') }));
  await servers.until('the node to be ready', async () => {
    const found = await node();
    return found?.includes('"KubeletReady"') && !JSON.parse(found).spec.taints;
  });
}

/** Named as kind names its default class, which tasks rely on. */
const storageClass = {
  metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
  provisioner: 'kubernetes.io/host-path',
};

async function template(name: string, values: Record<string, string>): Promise<string> {
  const text = await readFile(new URL(`config/${name}`, import.meta.url), 'utf8');
  return text.replace(/\{\{(\w+)\}\}/g, (_, key: string) => values[key] ?? '');
}
