import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { kubeconfigText } from '../kubeconfig.js';
import { Api } from './api.js';
import { flags, network, type ServerHost } from './server-host.js';
import type { Servers } from './servers.js';

export const controlPlanePrograms = [
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
] as const;

/** etcd has no authentication, so it gets no port. It takes `host:port` as the name of a socket file. */
const etcdSocket = 'etcd:1';

export interface ControlPlane {
  api: Api;
  /** For the cluster's own servers. */
  kubeconfig: string;
}

/** Resolves once the API server is ready. `untilControlled` waits for the rest. */
export async function startControlPlane(
  serverHost: ServerHost,
  servers: Servers,
  hasNode: boolean,
): Promise<ControlPlane> {
  const token = randomBytes(24).toString('hex');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = await serverHost.write(
    'accounts.key',
    privateKey.export({ type: 'sec1', format: 'pem' }).toString(),
  );
  const tokens = await serverHost.write('tokens.csv', `${token},admin,admin,system:masters\n`);
  startEtcd(serverHost);
  await servers.until('etcd', () => existsSync(join(serverHost.stateDir, etcdSocket)));
  startApiServer(serverHost, { key, tokens }, hasNode);

  // The API server writes its certificate, then its key.
  const certificate = join(serverHost.stateDir, 'apiserver.crt');
  await servers.until('a certificate', () => existsSync(join(serverHost.stateDir, 'apiserver.key')));
  const api = new Api(serverHost.workerPort, token, await readFile(certificate, 'utf8'));
  const kubeconfig = await serverHost.write('kubeconfig', kubeconfigText(api.connection(serverHost.api)));
  // The controller manager exits if the API server is not ready within ten seconds, so it is started only
  // afterwards.
  await servers.until('the API server', () => api.call('/readyz'));

  const common = { kubeconfig, 'leader-elect': false, 'secure-port': 0 };
  serverHost.start('kube-scheduler', flags(common));
  serverHost.start(
    'kube-controller-manager',
    flags({
      ...common,
      'service-account-private-key-file': key,
      'root-ca-file': certificate,
      'flex-volume-plugin-dir': join(serverHost.stateDir, 'volume-plugins'),
      'enable-hostpath-provisioner': hasNode,
      'node-monitor-period': '1s',
      'kube-api-qps': 200,
      'kube-api-burst': 400,
    }),
  );
  return { api, kubeconfig };
}

/** Pods are refused until their service account exists, and the built-in roles are empty until aggregated. */
export async function untilControlled({ api }: ControlPlane, servers: Servers): Promise<void> {
  await servers.until('the controllers', () =>
    api.call('/api/v1/namespaces/default/serviceaccounts/default'),
  );
  await servers.until('the built-in roles', async () =>
    (await api.call('/apis/rbac.authorization.k8s.io/v1/clusterroles/admin'))?.includes('"pods/log"'),
  );
}

function startEtcd(serverHost: ServerHost): void {
  const [client, peer] = [`unix://${etcdSocket}`, 'unix://etcd:2'];
  serverHost.start(
    'etcd',
    flags({
      'data-dir': join(serverHost.stateDir, 'etcd'),
      'listen-client-urls': client,
      'advertise-client-urls': client,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
      'unsafe-no-fsync': true,
      // A lone member still waits out an election before it serves.
      'heartbeat-interval': 20,
      'election-timeout': 100,
    }),
  );
}

function startApiServer(
  serverHost: ServerHost,
  files: { key: string; tokens: string },
  hasNode: boolean,
): void {
  serverHost.start(
    'kube-apiserver',
    flags({
      'etcd-servers': `unix://${join(serverHost.stateDir, etcdSocket)}`,
      'cert-dir': serverHost.stateDir,
      'bind-address': serverHost.api.host,
      'advertise-address': serverHost.api.host,
      'secure-port': serverHost.api.port,
      // The endpoints of the `kubernetes` service may not be on loopback.
      'endpoint-reconciler-type': hasNode ? 'lease' : 'none',
      'service-cluster-ip-range': network.services,
      'token-auth-file': files.tokens,
      'authorization-mode': 'RBAC',
      'service-account-issuer': 'https://kubernetes.default.svc.cluster.local',
      'service-account-key-file': files.key,
      'service-account-signing-key-file': files.key,
      'kubelet-preferred-address-types': 'InternalIP',
      'allow-privileged': true,
      'enable-priority-and-fairness': false,
      profiling: false,
    }),
  );
}
