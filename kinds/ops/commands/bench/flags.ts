import { z } from 'zod';
import { limits } from '../../../../domain/limits.js';
import { path } from '../../../../domain/suite/fields.js';
import { creationPolicy, type Matrix } from './matrix.js';

/** Scripts pass "$UNSET" for a flag that they mean to leave out. */
const text = z
  .string()
  .optional()
  .transform((value) => value?.trim() || undefined);

/** The flags of `k8s-ai-bench run`, and ours. */
export const runFlags = z.object({
  agentBin: text,
  outputDir: text,
  tasksDir: path.default('./tasks'),
  taskPattern: text,
  kubeconfig: text,
  llmProvider: path.default('gemini'),
  models: text,
  concurrency: z.int().min(0).max(limits.concurrency).default(0),
  enableToolUseShim: z.boolean().default(false),
  quiet: z.boolean().default(true),
  mcpClient: z.boolean().default(false),
  matrixFile: text,
  clusterProvider: z.enum(['kind', 'vcluster', 'local', 'kubeconfig']).optional(),
  clusterCreationPolicy: creationPolicy.default('CreateIfNotExist'),
  hostClusterContext: text,
  hostClusterKubeconfig: text,
  hostClusterIngressExternalIp: text.pipe(z.ipv4().optional()),
  iterations: z.int().min(1).max(limits.attempts).optional(),
  id: text,
  resume: text,
});

export type RunFlagsInput = z.input<typeof runFlags>;
export type RunFlags = z.infer<typeof runFlags>;

/** Flags say what a matrix of one agent would. */
export function matrixOfFlags(flags: RunFlags, bin: string): Matrix {
  const { enableToolUseShim, quiet, mcpClient } = flags;
  const provider = flags.models === undefined ? 'gemini' : flags.llmProvider;
  const names = (flags.models ?? 'gemini-2.5-pro').split(',').map((name) => name.trim());
  const shim = enableToolUseShim ? 'shim_enabled' : 'shim_disabled';
  return {
    agents: [{ id: 'kubectl-ai', bin, adapter: 'kubectl-ai', args: [], env: {} }],
    models: [...new Set(names.filter(Boolean))].map((model) => ({
      id: `${shim}-${provider}-${model}`,
      ...{ provider, model, enableToolUseShim, quiet, mcpClient, env: {} },
    })),
    runs: { agent: 'kubectl-ai' },
  };
}
