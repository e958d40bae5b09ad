import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ApiException, AuthorizationV1Api, KubeConfig, NetworkingV1Api } from '@kubernetes/client-node';
import type { Env } from '../../../domain/env.js';
import { jsonOf } from '../../../domain/json.js';
import { messageOf } from '../../../domain/problems.js';
import type { PodSetting } from '../../../domain/suite/sandbox.js';
import { unlessAborted } from '../instance.js';
import { denyAllPolicy } from './manifest.js';

export interface Cluster {
  config: KubeConfig;
  namespace: string;
}

/** As docs/sandbox.md lists them. A WebSocket is opened by GET, and newer clusters also check `create`. */
const rights = [
  { group: 'batch', resource: 'jobs', verbs: ['create', 'patch', 'delete'] },
  { group: '', resource: 'pods', verbs: ['list'] },
  { group: '', resource: 'pods', subresource: 'exec', verbs: ['get', 'create'] },
  { group: '', resource: 'pods', subresource: 'attach', verbs: ['get', 'create'] },
  { group: '', resource: 'events', verbs: ['list'] },
  { group: 'networking.k8s.io', resource: 'networkpolicies', verbs: ['create'] },
];

const answerMs = 60_000;

/** Throws unless the cluster answers, and lets this worker do all that a sandbox takes. */
export async function connectToCluster(setting: PodSetting, env: Env): Promise<Cluster> {
  const config = kubeconfigOf(env);
  const context = setting.context ?? config.getCurrentContext();
  const found = config.getContextObject(context);
  if (!found)
    throw new Error(
      context ? `the kubeconfig has no context "${context}"` : 'the kubeconfig has no current context',
    );
  config.setCurrentContext(context);
  const cluster = { config, namespace: setting.namespace ?? found.namespace ?? 'default' };
  const lacking = await lackingRights(cluster);
  if (lacking.length > 0)
    throw new Error(`in the namespace ${cluster.namespace}, this worker may not ${lacking.join(', ')}`);
  const policy = { namespace: cluster.namespace, body: denyAllPolicy };
  await answered(
    config.makeApiClient(NetworkingV1Api).createNamespacedNetworkPolicy(policy).catch(unlessStatus(409)),
  );
  return cluster;
}

/** The library's own search ends at localhost:8080, and reads this process's variables rather than the given ones. */
function kubeconfigOf({ KUBECONFIG, HOME = '', KUBERNETES_SERVICE_HOST }: Env): KubeConfig {
  const wanted = KUBECONFIG || join(HOME, '.kube/config');
  const [first, ...others] = wanted.split(delimiter).filter((file) => existsSync(file));
  const config = new KubeConfig();
  if (first) config.loadFromFile(first);
  else if (KUBERNETES_SERVICE_HOST && !KUBECONFIG) config.loadFromCluster();
  else throw new Error(`there is no kubeconfig at ${wanted}`);
  for (const file of others) {
    const other = new KubeConfig();
    other.loadFromFile(file);
    config.mergeConfig(other, Boolean(config.getCurrentContext()));
  }
  return config;
}

async function lackingRights({ config, namespace }: Cluster): Promise<string[]> {
  const api = config.makeApiClient(AuthorizationV1Api);
  const asked = rights.flatMap(({ verbs, ...what }) =>
    verbs.map(async (verb) => {
      const body = { spec: { resourceAttributes: { ...what, verb, namespace } } };
      const { status } = await answered(api.createSelfSubjectAccessReview({ body }));
      return status?.allowed
        ? []
        : [`${verb} ${[what.resource, what.subresource].filter(Boolean).join('/')}`];
    }),
  );
  return (await Promise.all(asked)).flat();
}

/** Gives a call to the cluster a time limit, and its failure the cluster's own words in place of a dump of the reply. */
export async function answered<T>(call: Promise<T>): Promise<T> {
  const reply = call.then(
    (value) => ({ value }),
    (cause: unknown) => {
      const body =
        cause instanceof ApiException ? (jsonOf(String(cause.body)) as { message?: string }) : undefined;
      throw new Error(body?.message ?? messageOf(cause), { cause });
    },
  );
  const inTime = await unlessAborted(reply, AbortSignal.timeout(answerMs));
  if (!inTime) throw new Error(`the cluster did not answer in ${answerMs / 1000} s`);
  return inTime.value;
}

function unlessStatus(code: number): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof ApiException && error.code === code)) throw error;
  };
}
