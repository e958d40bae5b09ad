import { z } from 'zod';
import { duration, path } from '../suite/fields.js';

const settle = duration
  .optional()
  .describe('The longest wait for workloads to come to rest before the verifier runs. 90s by default');
const name = z.string().trim().min(1);

const local = z.strictObject({
  provider: z.literal('local'),
  node: z.boolean().optional().describe('false: a control plane only, even where a node could run'),
  settle,
});

const kind = z.strictObject({
  provider: z.literal('kind'),
  name: name.optional().describe('An existing kind cluster to share. By default each attempt gets its own'),
  settle,
});

const vcluster = z.strictObject({
  provider: z.literal('vcluster'),
  hostContext: z
    .string({ error: 'vcluster needs the context of the cluster that hosts it' })
    .trim()
    .min(1, 'vcluster needs the context of the cluster that hosts it'),
  hostKubeconfig: path.optional(),
  ingressIp: z.ipv4().optional().describe("The external address of the host's ingress-nginx"),
  settle,
});

const existing = z.strictObject({
  provider: z.literal('kubeconfig'),
  kubeconfig: path,
  context: name.optional().describe("By default, the file's current context when the run starts"),
  isolated: z
    .enum(['local', 'kind'])
    .optional()
    .describe('Where tasks with "isolation: cluster" run. local by default'),
  settle,
});

export const clusterSetting = z.discriminatedUnion('provider', [local, kind, vcluster, existing]);

export type ClusterSetting = z.infer<typeof clusterSetting>;
export type ClusterOf<P extends ClusterSetting['provider']> = Extract<ClusterSetting, { provider: P }>;
