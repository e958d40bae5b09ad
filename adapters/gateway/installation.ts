import { existsSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import which from 'which';
import { z } from 'zod';
import type { CliName } from '../../domain/agents/outside.js';
import { presets } from '../../domain/agents/presets.js';
import type { Env } from '../../domain/env.js';
import type { Problem } from '../../domain/problems.js';

const names = z.record(z.string(), z.unknown()).optional();
const manifest = z.object({ dependencies: names, optionalDependencies: names });

/** The real path of a CLI: `bin`, relative to `folder` where it is a path, or else the one on PATH. */
export async function findCli(
  name: CliName,
  bin: string | undefined,
  folder: string,
  env: Env,
): Promise<string | undefined> {
  const wanted = bin?.includes('/') ? resolve(folder, bin) : (bin ?? presets[name].bin);
  // `which` falls back on this process's own PATH when given an empty one.
  const found = await which(wanted, { path: env.PATH || '/usr/bin:/bin', nothrow: true });
  return found ? realpath(found) : undefined;
}

export function missingCli(name: CliName, bin: string | undefined): Problem {
  const { title, npmPackage, bin: usual } = presets[name];
  return {
    message: `${title} is not installed: there is no program ${bin ?? `${usual} on PATH`}`,
    fix: `Run npm install -g ${npmPackage}, or say where it is: agent: { ${name}: { bin: PATH } }.`,
  };
}

/**
 * What a sandbox must show for a program to run: the file, or its npm package with those that it needs.
 * Not the whole of node_modules, which may hold a fixed release of the code under test.
 */
export async function filesOf(program: string): Promise<string[]> {
  const root = /^.*\/node_modules\/(@[^/]+\/)?[^/]+(?=\/)/.exec(program)?.[0];
  if (!root) return [program];
  const packages = new Set([root]);
  for (const folder of packages) {
    for (const dependency of await dependenciesOf(folder)) packages.add(dependency);
  }
  return [...packages].filter((folder) => !folder.startsWith(`${root}/`));
}

async function dependenciesOf(folder: string): Promise<string[]> {
  const file = join(folder, 'package.json');
  if (!existsSync(file)) return [];
  const { dependencies, optionalDependencies } = manifest.parse(JSON.parse(await readFile(file, 'utf8')));
  const real = await realpath(folder);
  return Object.keys({ ...dependencies, ...optionalDependencies }).flatMap(
    (name) => installed(name, real) ?? [],
  );
}

function installed(name: string, from: string): string | undefined {
  const candidate = join(from, 'node_modules', name);
  if (existsSync(candidate)) return candidate;
  return from === dirname(from) ? undefined : installed(name, dirname(from));
}
