import { userPath } from '../../../adapters/paths.js';
import type { Env } from '../../../domain/env.js';
import { expand } from '../schema/variables.js';

export interface K8sOptions {
  /** Where relative paths start, and where agents run. The working folder by default. */
  cwd?: string;
  env?: Env;
}

/** k8s-ai-bench expands `~` and variables itself, and scripts quote them. */
export function pathOf(written: string, { cwd = process.cwd(), env = process.env }: K8sOptions): string {
  return userPath(expand(written, env), cwd);
}
