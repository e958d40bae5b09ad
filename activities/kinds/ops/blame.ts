/** Before a failure is put down to the agent, the ways it could be the cluster's. */
import { z } from 'zod';
import { kubectl } from '../../../adapters/cluster/tools.js';
import { isRegistryOutage } from '../../../domain/ops/image-pulls.js';
import { needsNode } from '../../../domain/ops/node-need.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { listWorkloads } from './settle.js';
import type { Site } from './site.js';

const event = z.object({
  message: z.string().default(''),
  lastTimestamp: z.string().nullish(),
  involvedObject: z.object({ namespace: z.string().optional(), name: z.string().optional() }),
});

/** Whether the failure may be owed to a pod, given as NAMESPACE/NAME, that could not start. */
export type Suspect = (pod: string) => boolean;

/** Call it after setup. Where nothing says that the task needs a node, only the pods made later are suspect. */
export async function suspectsOf(site: Site): Promise<Suspect> {
  const { node, scripts } = site.task;
  if (node !== undefined || !scripts.verifier) return () => node === true;
  const known = await podsOf(site);
  return (pod) => !known.includes(pod);
}

export async function throwIfClusterFailed(site: Site, isSuspect: Suspect): Promise<void> {
  const { cluster } = site;
  const breakdown = await cluster.breakdown?.();
  if (breakdown) throw new Fault('infrastructure', breakdown);
  const stranded = cluster.lacksNode && (await podsOf(site)).find(isSuspect);
  if (stranded) throw needsNode(`${cluster.lacksNode}, so the pod ${stranded} could not start`);
  const outage = (await warningsOf(site)).find(
    ({ message, involvedObject: { namespace, name } }) =>
      isRegistryOutage(message) && isSuspect(`${namespace}/${name}`),
  );
  if (!outage) return;
  const fix = 'For the local provider, RETRIAL_REGISTRY_MIRROR names another.';
  throw new Fault('permanent', `The cluster could not reach an image registry. ${fix} ${outage.message}`);
}

async function podsOf(site: Site): Promise<string[]> {
  const pods = (await listWorkloads(site))?.filter(({ kind }) => kind === 'Pod') ?? [];
  return pods.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
}

/** Those of this try. Throws where the cluster no longer answers; a refusal to list them is no fault. */
async function warningsOf({ cluster, services, signal, startedAt }: Site): Promise<z.infer<typeof event>[]> {
  const ask = (...args: string[]): Promise<string> =>
    kubectl(cluster, ['get', ...args, '--request-timeout=60s'], { env: services.env, signal });
  const listed = await ask(
    'events',
    '--all-namespaces',
    '--field-selector=type=Warning',
    '--output=json',
  ).catch(() => ask('--raw=/version').then(() => '{"items":[]}'));
  const { items } = z.object({ items: z.array(event) }).parse(JSON.parse(listed));
  return items.filter(({ lastTimestamp }) => Date.parse(lastTimestamp ?? '') >= startedAt - 1000);
}
