import { z } from 'zod';

const time = z.iso.datetime().transform(Date.parse);
const count = z.number().default(0);
const ended = z.object({ exitCode: z.number(), startedAt: time.nullish() });

const container = z.object({
  ready: z.boolean(),
  state: z.object({
    waiting: z.object({ reason: z.string().optional() }).optional(),
    terminated: ended.optional(),
  }),
  lastState: z.object({ terminated: ended.optional() }).default({}),
});

/** What pods, deployments, stateful sets and daemon sets have to say, in one shape. */
const item = z.object({
  kind: z.string(),
  metadata: z.object({
    name: z.string(),
    namespace: z.string(),
    generation: count,
    creationTimestamp: time,
    deletionTimestamp: time.optional(),
  }),
  spec: z.object({ nodeName: z.string().optional(), replicas: count, paused: z.boolean().optional() }),
  status: z.object({
    phase: z.string().optional(),
    conditions: z.array(z.object({ type: z.string(), status: z.string() })).default([]),
    initContainerStatuses: z.array(container).default([]),
    containerStatuses: z.array(container).default([]),
    observedGeneration: count,
    replicas: count,
    updatedReplicas: count,
    availableReplicas: count,
    desiredNumberScheduled: count,
    updatedNumberScheduled: count,
    numberAvailable: count,
  }),
});

export const workloadKinds = 'pods,deployments,statefulsets,daemonsets';
export const workloads = z.object({ items: z.array(item) }).transform(({ items }) => items);

export type Workload = z.infer<typeof item>;
