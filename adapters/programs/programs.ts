import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { userCacheDir } from '../services.js';
import { type Program, packageOf } from './catalogue.js';
import { withLock } from './lock.js';

export function onPath(name: string, env: Env): string | undefined {
  return which.sync(name, { path: env.PATH, nothrow: true }) ?? undefined;
}

function prefixOf(program: Program, env: Env): string {
  return join(userCacheDir(env), 'programs', packageOf(program).replace('=', '-'));
}

/** The program's path, from PATH or an earlier install. Installs nothing. */
export function findProgram(program: Program, env: Env): string | undefined {
  const prefix = prefixOf(program, env);
  const installed = existsSync(join(prefix, '.installed')) ? join(prefix, 'bin', program) : undefined;
  return onPath(program, env) ?? installed;
}

export function findInstaller(env: Env): string | undefined {
  return ['micromamba', 'mamba', 'conda'].map((name) => onPath(name, env)).find(Boolean);
}

/** The program's path, installing it into the user's cache folder where PATH lacks it. */
export async function requireProgram(program: Program, env: Env): Promise<string> {
  const found = findProgram(program, env);
  if (found) return found;
  const installer = findInstaller(env);
  if (!installer) {
    throw new Fault(
      'permanent',
      `${program} is not installed. Put it on PATH, or install micromamba so that Retrial can take ${packageOf(program)} from conda-forge.`,
    );
  }
  const prefix = prefixOf(program, env);
  await withLock(`${prefix}.lock`, async () => {
    if (!findProgram(program, env)) await install(installer, packageOf(program), prefix, env);
  });
  return join(prefix, 'bin', program);
}

/** A conda prefix cannot be moved once made, so a marker, not a rename, says that it is whole. */
async function install(installer: string, spec: string, prefix: string, env: Env): Promise<void> {
  process.stderr.write(`Installing ${spec} from conda-forge into ${prefix}\n`);
  await rm(prefix, { recursive: true, force: true });
  await mkdir(join(prefix, '..'), { recursive: true });
  const args = [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    spec,
  ];
  const { failed, all } = await execa(installer, args, { env, all: true, reject: false, stdin: 'ignore' });
  if (failed)
    throw new Fault('permanent', `Could not install ${spec} with ${installer}:\n${all?.slice(-2000)}`);
  await writeFile(join(prefix, '.installed'), '');
}
