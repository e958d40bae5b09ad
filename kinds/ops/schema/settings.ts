import { z } from 'zod';
import { duration, path, variableName } from '../../../domain/suite/fields.js';
import { binAgent } from './bin-agent.js';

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

const clusterSetting = z.discriminatedUnion('provider', [local, kind, vcluster, existing]);

export type ClusterSetting = z.infer<typeof clusterSetting>;
export type ClusterOf<P extends ClusterSetting['provider']> = Extract<ClusterSetting, { provider: P }>;

export const opsSuiteFields = {
  cluster: clusterSetting.optional().describe('Where Kubernetes tasks run. A fresh local cluster by default'),
  skillsDir: path.optional().describe("Where tasks' skills are. Each task's own folder by default"),
  verifierDir: path
    .optional()
    .describe("Where tasks' verifiers run. A copy of each task's own folder by default"),
  hiddenDirs: z
    .array(path)
    .optional()
    .describe('Folders that are empty to an agent run as the user, such as earlier results'),
  clisDir: path.optional().describe("Where tasks' CLIs are. Each task's own folder by default"),
};

export const opsVariantFields = {
  asUser: z
    .boolean()
    .optional()
    .describe("In Kubernetes tasks, commands get the user's environment and network, as a bin agent does"),
  variables: z
    .record(variableName, z.string())
    .optional()
    .describe("For a Kubernetes task's scripts, and for commands run as the user. Name secrets, as $NAME"),
};

export const opsAgents = [binAgent] as const;

export const opsDefaults = { settle: '90s' } as const;

export function isShared(setting: ClusterSetting): boolean {
  return setting.provider === 'kubeconfig' || (setting.provider === 'kind' && setting.name !== undefined);
}

/** Where one task runs: the suite's cluster, unless that is shared and the task asks for its own. */
export function clusterFor(task: { isolated: boolean }, setting?: ClusterSetting): ClusterSetting {
  if (!setting) return { provider: 'local' };
  if (!task.isolated || !isShared(setting)) return setting;
  const provider = setting.provider === 'kubeconfig' ? (setting.isolated ?? 'local') : 'kind';
  return { provider, settle: setting.settle };
}
