/** Whether a cluster has come to rest: each workload is either as it was asked to be, or stuck. */

import type { Workload } from '../../../domain/cluster/workloads.js';

export interface Moment {
  now: number;
  /** When the agent stopped. */
  since: number;
  hasNode: boolean;
}

/** The scheduler and the kubelet try a failed step again within this time. */
const retryMs = 15_000;

/** What is still on its way, by name. */
export function unsettledWorkloads(items: Workload[], moment: Moment): string[] {
  const pods = new Map(items.filter(({ kind }) => kind === 'Pod').map((pod) => [pod, stateOf(pod, moment)]));
  const blocked = new Set(
    [...pods].flatMap(([pod, state]) => (state === 'stuck' ? [pod.metadata.namespace] : [])),
  );
  const isMoving = (each: Workload): boolean => {
    if (each.kind === 'Pod') return pods.get(each) === 'moving';
    if (each.status.observedGeneration < each.metadata.generation) return true;
    const cannotGoOn =
      each.spec.paused || holds(each, 'ReplicaFailure') || blocked.has(each.metadata.namespace);
    return moment.hasNode && !cannotGoOn && !isRolledOut(each);
  };
  return items.filter(isMoving).map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`);
}

function stateOf(pod: Workload, { now, since, hasNode }: Moment): 'fine' | 'moving' | 'stuck' {
  const { metadata, spec, status } = pod;
  if (metadata.deletionTimestamp) return 'moving';
  if (!hasNode || holds(pod, 'Ready') || status.phase === 'Succeeded' || status.phase === 'Failed')
    return 'fine';
  const hadTime = now > Math.max(since, metadata.creationTimestamp) + retryMs;
  const unready = [...status.initContainerStatuses, ...status.containerStatuses].filter(
    ({ ready }) => !ready,
  );
  const crashes = unready.flatMap(({ state, lastState }) => state.terminated ?? lastState.terminated ?? []);
  // A crashing container picks up a fix only when it next restarts, so it counts as unsettled until then.
  if (crashes.length > 0) {
    return hadTime && crashes.some(({ startedAt }) => (startedAt ?? 0) >= since) ? 'stuck' : 'moving';
  }
  const isRefused =
    !spec.nodeName || unready.some(({ state }) => /Err|BackOff|Invalid/.test(state.waiting?.reason ?? ''));
  return isRefused && hadTime ? 'stuck' : 'moving';
}

function isRolledOut({ kind, spec, status }: Workload): boolean {
  const counts =
    kind === 'DaemonSet'
      ? [status.desiredNumberScheduled, status.updatedNumberScheduled, status.numberAvailable]
      : [spec.replicas, status.replicas, status.updatedReplicas, status.availableReplicas];
  return new Set(counts).size === 1;
}

function holds({ status }: Workload, condition: string): boolean {
  return status.conditions.some(({ type, status }) => type === condition && status === 'True');
}
