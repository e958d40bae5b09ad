import { z } from 'zod';
import { type ClusterSetting, clusterSetting } from '../../../domain/cluster/setting.js';
import { path, variableName } from '../../../domain/suite/fields.js';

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
