import { z } from 'zod';
import type { Workload } from './workloads.js';

export const publicRegistries = [
  'docker.io',
  'registry.k8s.io',
  'k8s.gcr.io',
  'gcr.io',
  'ghcr.io',
  'quay.io',
];

const pulledFrom = /failed to pull and unpack image "([^/"]+)\//i;
const outage =
  /dial tcp|no such host|i\/o timeout|TLS handshake|connection (refused|reset)|: EOF|Bad Gateway|Service Unavailable|Too Many Requests|toomanyrequests/i;

/**
 * Whether a cluster's event says that a public registry could not be reached. An image that does not
 * exist, or a registry that the agent made up, is the agent's mistake.
 */
export function isRegistryOutage(message: string): boolean {
  return publicRegistries.includes(pulledFrom.exec(message)?.[1] ?? '') && outage.test(message);
}

const event = z.object({
  reason: z.string().default(''),
  message: z.string().default(''),
  lastTimestamp: z
    .string()
    .nullish()
    .transform((text) => Date.parse(text ?? '')),
  involvedObject: z.object({ namespace: z.string().optional(), name: z.string().optional() }),
});

export const clusterEvents = z.object({ items: z.array(event) }).transform(({ items }) => items);

export type ClusterEvent = z.infer<typeof event>;

export function nameOf({ namespace, name }: ClusterEvent['involvedObject']): string {
  return `${namespace}/${name}`;
}

/**
 * The outages that kept a pod from starting, as against those that a later pull made good. A pod that
 * is gone, as a verifier's probe is, was kept from starting unless its image came later.
 */
export function lastingOutages(events: ClusterEvent[], pods: Workload[]): ClusterEvent[] {
  const imageIn = ({ message }: ClusterEvent): string | undefined => /image "([^"]+)"/.exec(message)?.[1];
  return events.filter((failed) => {
    if (!isRegistryOutage(failed.message)) return false;
    const pod = pods.find(({ metadata }) => nameOf(metadata) === nameOf(failed.involvedObject));
    const waits = pod && [...pod.status.initContainerStatuses, ...pod.status.containerStatuses];
    if (waits?.length && !waits.some(({ state }) => pulling.test(state.waiting?.reason ?? ''))) return false;
    return !events.some(
      (later) =>
        later.reason === 'Pulled' &&
        later.lastTimestamp >= failed.lastTimestamp &&
        (!pod || nameOf(later.involvedObject) === nameOf(pod.metadata)) &&
        (imageIn(later) === imageIn(failed) || isOfSandbox(failed, later)),
    );
  });
}

/** A pod is still being created while its sandbox's image is missing. */
const pulling = /ErrImagePull|ImagePullBackOff|RegistryUnavailable|ContainerCreating|PodInitializing/;

/** No event tells of the sandbox's image once it comes, but the pod's own images follow it. */
function isOfSandbox(failed: ClusterEvent, later: ClusterEvent): boolean {
  return (
    failed.reason === 'FailedCreatePodSandBox' &&
    nameOf(later.involvedObject) === nameOf(failed.involvedObject)
  );
}
