/** Checks that look for programs, and install none. */
import { execa } from 'execa';
import { controlPlanePrograms } from '../../../adapters/cluster/local/control-plane.js';
import { nodePrograms } from '../../../adapters/cluster/local/node.js';
import { findNodeSupport } from '../../../adapters/cluster/local/node-support.js';
import { findCli } from '../../../adapters/gateway/installation.js';
import { packageOf } from '../../../adapters/programs/catalogue.js';
import { findInstaller, findProgram, onPath } from '../../../adapters/programs/programs.js';
import type { CliName } from '../../../domain/agents/outside.js';
import { presets } from '../../../domain/agents/presets.js';
import type { Env } from '../../../domain/env.js';
import { optionalKeys, providers } from '../../../domain/suite/model.js';
import { type Finding, ok } from './check.js';

export async function checkGit(env: Env): Promise<Finding> {
  const missing = ['git', 'patch'].filter((name) => !onPath(name, env));
  if (missing.length === 0) return ok((await execa('git', ['--version'], { env })).stdout);
  const fix = `Install with your package manager, as in: apt-get install ${missing.join(' ')}`;
  return { status: 'failed', detail: `not on PATH: ${missing.join(', ')}`, fix };
}

export function checkClusterPrograms(env: Env): Finding {
  const missing = (['kubectl', ...controlPlanePrograms, ...nodePrograms] as const).filter(
    (name) => !findProgram(name, env),
  );
  if (missing.length === 0) return ok('kubectl and a local control plane');
  if (findInstaller(env)) return ok(`taken from conda-forge on first use: ${missing.join(', ')}`);
  const packages = [...new Set(missing.map(packageOf))].join(' ');
  const fix = `Put them on PATH, or install micromamba so that Retrial can take them from conda-forge: ${packages}`;
  return { status: 'absent', detail: `Kubernetes tasks need ${missing.join(', ')}`, fix };
}

export async function checkClusterNode(env: Env): Promise<Finding> {
  const support = await findNodeSupport(env);
  return typeof support === 'string'
    ? { status: 'absent', detail: `the local cluster runs no pods: ${support}` }
    : ok('the local cluster can run pods');
}

export async function checkCli(name: CliName, env: Env): Promise<Finding> {
  const found = await findCli(name, undefined, '.', env);
  if (found) return ok(found);
  return { status: 'absent', detail: 'not on PATH', fix: `npm install -g ${presets[name].npmPackage}` };
}

export function checkKeys(env: Env): Finding {
  const names = Object.values(providers).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);
  const set = [...new Set([...names, ...Object.values(optionalKeys).flat()])].filter((name) =>
    env[name]?.trim(),
  );
  if (set.length > 0) return ok(`set: ${set.join(', ')}`);
  return { status: 'absent', detail: 'none is set', fix: `A hosted model needs one of ${names.join(', ')}.` };
}
