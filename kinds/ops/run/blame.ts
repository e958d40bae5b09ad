/** Checks, before a failure is blamed on the agent, whether the cluster caused it. */

import { kubectl } from '../../../adapters/cluster/tools.js';
import {
  type ClusterEvent,
  clusterEvents,
  lastingOutages,
  nameOf,
} from '../../../domain/cluster/image-pulls.js';
import { needsNode } from '../../../domain/cluster/node-need.js';
import type { Workload } from '../../../domain/cluster/workloads.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { isShared } from '../schema/settings.js';
import type { OpsContext } from './context.js';
import { listWorkloads } from './settle.js';

/** Whether the failure may be owed to a pod, given as NAMESPACE/NAME, that could not start. */
export type Suspect = (pod: string) => boolean;

/** Call it after setup. Where nothing says that the task needs a node, only the pods made later are suspect. */
export async function suspectsOf(ops: OpsContext): Promise<Suspect> {
  const { node, scripts } = ops.testCase;
  if (node !== undefined || !scripts.verifier) return () => node === true;
  const known = (await podsOf(ops)).map(({ metadata }) => nameOf(metadata));
  return (pod) => !known.includes(pod);
}

export async function throwIfClusterFailed(ops: OpsContext, isSuspect: Suspect): Promise<void> {
  const { cluster, setting, startedAt } = ops;
  const breakdown = await cluster.breakdown?.();
  if (breakdown) throw new Fault('infrastructure', breakdown);
  const pods = await podsOf(ops);
  // A cluster's times are in whole seconds.
  const since = startedAt - 1000;
  const strangers = pods.flatMap(({ metadata }) =>
    isShared(setting) && metadata.creationTimestamp < since ? [nameOf(metadata)] : [],
  );
  const isOwn = (pod: string): boolean => isSuspect(pod) && !strangers.includes(pod);
  const stranded = cluster.lacksNode && pods.map(({ metadata }) => nameOf(metadata)).find(isOwn);
  if (stranded) throw needsNode(`${cluster.lacksNode}, so the pod ${stranded} could not start`);
  const events = (await podEventsOf(ops)).filter(({ lastTimestamp }) => lastTimestamp >= since);
  const outage = lastingOutages(events, pods).find(({ involvedObject }) => isOwn(nameOf(involvedObject)));
  if (!outage) return;
  const fix = 'For the local provider, RETRIAL_REGISTRY_MIRROR names another.';
  throw new Fault('permanent', `The cluster could not reach an image registry. ${fix} ${outage.message}`);
}

async function podsOf(ops: OpsContext): Promise<Workload[]> {
  return (await listWorkloads(ops))?.filter(({ kind }) => kind === 'Pod') ?? [];
}

/** Throws where the cluster no longer answers; a refusal to list them is no fault. */
async function podEventsOf({ cluster, services, signal }: OpsContext): Promise<ClusterEvent[]> {
  const ask = (...args: string[]): Promise<string> =>
    kubectl(cluster, ['get', ...args, '--request-timeout=60s'], { env: services.env, signal });
  const listed = await ask(
    'events',
    '--all-namespaces',
    '--field-selector=involvedObject.kind=Pod',
    '--output=json',
  ).catch(() => ask('--raw=/version').then(() => '{"items":[]}'));
  return clusterEvents.parse(JSON.parse(listed));
}
