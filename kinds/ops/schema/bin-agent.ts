import { z } from 'zod';
import { path } from '../../../domain/suite/fields.js';

export const adapter = z.enum(['kubectl-ai', 'generic-stdin', 'direct-cli']);

/** What the program is told of its model, which it calls by itself. */
const llm = z.strictObject({
  provider: z.string().min(1),
  model: z.string().min(1),
  enableToolUseShim: z.boolean().default(false),
  quiet: z.boolean().default(true),
  mcpClient: z.boolean().default(false),
});

/** A program run as k8s-ai-bench runs its agents: with the user's environment and network. */
export const binAgent = z.strictObject({
  bin: path.describe('A path, or a name on PATH'),
  adapter: adapter.default('kubectl-ai'),
  args: z.array(z.string()).default([]),
  llm: llm.optional(),
});

export type BinAgent = z.infer<typeof binAgent>;

export function binAgentOf({ agent }: { agent: string | object }): BinAgent | undefined {
  return typeof agent === 'object' && 'bin' in agent ? (agent as BinAgent) : undefined;
}

export function runsAsUser(variant: { agent: string | object; asUser?: boolean }): boolean {
  return variant.asUser === true || binAgentOf(variant) !== undefined;
}

export function binArgs(agent: BinAgent, files: { kubeconfig: string; trace: string }): string[] {
  const { adapter, args, llm } = agent;
  if (adapter === 'direct-cli') return args;
  const provider = llm ? ['--llm-provider', llm.provider] : [];
  const model = llm ? ['--model', llm.model] : [];
  if (adapter === 'generic-stdin') return [...args, ...provider, ...model];
  return [
    ...args,
    ...['--kubeconfig', files.kubeconfig, ...provider],
    ...[`--enable-tool-use-shim=${llm?.enableToolUseShim ?? false}`, `--quiet=${llm?.quiet ?? true}`],
    ...[...model, '--trace-path', files.trace, '--skip-permissions', '--show-tool-output'],
    ...(llm?.mcpClient ? ['--mcp-client'] : []),
  ];
}
