import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { lastLines } from '../../domain/cluster/log.js';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import type { KubectlTarget } from './cluster.js';

export interface ToolOptions {
  env: Env;
  signal?: AbortSignal;
  input?: string;
}

/** Longer than any of these tools takes, short of hanging. */
export const toolTimeoutMs = 15 * 60_000;

/** What a cluster's command-line tool printed. Its failure is ours, never the agent's. */
export async function runTool([program = '', ...args]: string[], options: ToolOptions): Promise<string> {
  const { env, signal, input = '' } = options;
  const limits = { cancelSignal: signal, timeout: toolTimeoutMs };
  const result = await execa(program, args, { env, extendEnv: false, input, reject: false, ...limits });
  signal?.throwIfAborted();
  if (!result.failed) return result.stdout;
  if (result.code === 'ENOENT') throw new Fault('permanent', `${program} is not installed. Put it on PATH.`);
  const said = lastLines(result.stderr, 3) || result.shortMessage;
  throw new Fault('infrastructure', `${result.escapedCommand.slice(0, 300)} failed: ${said}`);
}

/** Points kubectl at a cluster, and keeps its cache of short-lived servers out of the user's home. */
export function kubectlEnv(kubeconfig: string): Record<string, string> {
  return { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(dirname(kubeconfig), 'kubectl-cache') };
}

export function kubectl(cluster: KubectlTarget, args: string[], options: ToolOptions): Promise<string> {
  const env = { ...options.env, ...kubectlEnv(cluster.kubeconfig) };
  return runTool([cluster.kubectl, ...args], { ...options, env });
}
