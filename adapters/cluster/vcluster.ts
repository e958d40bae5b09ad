import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ClusterOf } from '../../domain/cluster/setting.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { userPath } from '../paths.js';
import { onPath, requireProgram } from '../programs/programs.js';
import { waitUntil } from '../programs/servers.js';
import type { Cluster, ClusterRequest } from './cluster.js';
import { saveKubeconfig } from './kubeconfig.js';
import { leaseCluster, type Maker } from './leases.js';
import { kubectl } from './tools.js';

export async function virtualCluster(
  setting: ClusterOf<'vcluster'>,
  request: ClusterRequest,
): Promise<Cluster> {
  const { env, dir, signal } = request;
  const { hostContext, hostKubeconfig, ingressIp } = setting;
  const vcluster = onPath('vcluster', env);
  if (!vcluster)
    throw new Fault('permanent', 'vcluster is not installed. Put version 0.20 or later on PATH.');
  const program = await requireProgram('kubectl', env);
  const file = hostKubeconfig ? ['env', `KUBECONFIG=${userPath(hostKubeconfig, request.folder)}`] : [];
  const onHost = (name: string, argv: string[]): string[] => [
    ...[...file, ...argv],
    ...['--namespace', namespaceOf(name), '--context', hostContext],
  ];
  const saved = async (name: string, content: object): Promise<string> => {
    await writeFile(join(dir, name), JSON.stringify(content));
    return join(dir, name);
  };
  const maker: Maker = {
    // The second command removes a cluster whose creation failed after making only its namespace.
    removal: (name) => [
      onHost(name, [vcluster, 'delete', name, '--delete-namespace', '--ignore-not-found']),
      onHost(name, [program, 'delete', 'namespace', namespaceOf(name), '--ignore-not-found', '--wait=false']),
    ],
    async create(name, run) {
      const host = ingressIp && `${name}.${ingressIp}.nip.io`;
      await run(
        onHost(name, [program, 'apply', '--filename', await saved('host.json', hostObjects(name, host))]),
      );
      const values = await saved('values.yaml', chartValues(host));
      await run(onHost(name, [vcluster, 'create', name, '--connect=false', '--values', values]));
      const server = host ? ['--server', `https://${host}`] : [];
      const text = await run(onHost(name, [vcluster, 'connect', name, '--print', ...server]));
      const access = { kubeconfig: await saveKubeconfig(dir, text), kubectl: program };
      const account = ['get', 'serviceaccount', 'default', '--namespace=default', '--request-timeout=30s'];
      const answers = (): Promise<string> => kubectl(access, account, request).catch(() => '');
      await waitUntil(`the vcluster ${name}`, answers, { timeoutMs: 300_000, everyMs: 2000, signal });
      return {
        ...access,
        caveat: 'Tasks ran on the vcluster cluster provider, with a cluster for each attempt.',
      };
    },
  };
  return leaseCluster(maker, request);
}

const namespaceOf = (name: string): string => `vcluster-${name}`;

/** Tasks with volumes need the host to make them. */
function chartValues(host: string | undefined): object {
  const on = { enabled: true };
  return {
    sync: { toHost: { persistentVolumeClaims: on, persistentVolumes: on, storageClasses: on } },
    ...(host && { controlPlane: { proxy: { extraSANs: [host] } } }),
  };
}

function hostObjects(name: string, host: string | undefined): object {
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespaceOf(name) } };
  const nginx = { 'backend-protocol': 'HTTPS', 'ssl-passthrough': 'true', 'ssl-redirect': 'true' };
  const annotations = Object.entries(nginx).map(([key, value]) => [
    `nginx.ingress.kubernetes.io/${key}`,
    value,
  ]);
  const backend = { service: { name, port: { number: 443 } } };
  const ingress = {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name, annotations: Object.fromEntries(annotations) },
    spec: {
      ingressClassName: 'nginx',
      rules: [{ host, http: { paths: [{ path: '/', pathType: 'ImplementationSpecific', backend }] } }],
    },
  };
  return { apiVersion: 'v1', kind: 'List', items: host ? [namespace, ingress] : [namespace] };
}
