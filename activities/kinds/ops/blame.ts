/** Before a failure is put down to the agent, the ways it could be the cluster's. */
import { z } from 'zod';
import { kubectl } from '../../../adapters/cluster/tools.js';
import { isRegistryOutage } from '../../../domain/ops/image-pulls.js';
import { needsNode } from '../../../domain/ops/node-need.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { listWorkloads } from './settle.js';
import type { Site } from './site.js';

const events = z.object({
  items: z.array(z.object({ message: z.string().default(''), lastTimestamp: z.string().nullish() })),
});

export async function throwIfClusterFailed({ cluster, services, signal, startedAt }: Site): Promise<void> {
  const breakdown = await cluster.breakdown?.();
  if (breakdown) throw new Fault('infrastructure', breakdown);
  const ask = (...args: string[]): Promise<string> =>
    kubectl(cluster, ['get', ...args, '--request-timeout=60s'], { env: services.env, signal });
  const warnings = await ask(
    'events',
    '--all-namespaces',
    '--field-selector=type=Warning',
    '--output=json',
  ).catch(
    // A refusal to list them is no fault, so long as the cluster answers.
    () => ask('--raw=/version').then(() => '{"items":[]}'),
  );
  const outage = events
    .parse(JSON.parse(warnings))
    .items.find(
      ({ message, lastTimestamp }) =>
        Date.parse(lastTimestamp ?? '') >= startedAt - 1000 && isRegistryOutage(message),
    );
  if (!outage) return;
  const fix = 'For the local provider, RETRIAL_REGISTRY_MIRROR names another.';
  throw new Fault('permanent', `The cluster could not reach an image registry. ${fix} ${outage.message}`);
}

/** The pods that wait for a node in vain, where the task has not said that it needs none. */
export async function strandedPods(site: Site): Promise<string[]> {
  if (!site.cluster.lacksNode || site.task.node === false) return [];
  const pods = (await listWorkloads(site))?.filter(({ kind }) => kind === 'Pod') ?? [];
  return pods.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
}

export async function throwIfPodsStranded(site: Site, known: string[] = []): Promise<void> {
  const [pod] = (await strandedPods(site)).filter((name) => !known.includes(name));
  if (pod) throw needsNode(`${site.cluster.lacksNode}, so the pod ${pod} could not start`);
}
