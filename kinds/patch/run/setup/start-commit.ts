/** Chooses the commit that a case's `setup` runs on. */

import { z } from 'zod';
import { lastChangeOf } from '../../../../adapters/git/source.js';
import { storeCommit } from '../../../../adapters/git/store-snapshot.js';
import { SubmoduleFault } from '../../../../adapters/git/submodules.js';
import type { Services } from '../../../../adapters/services.js';
import { keys, sha256 } from '../../../../adapters/store/keys.js';
import { readRecord, unlessDamaged } from '../../../../adapters/store/records.js';
import type { PatchCase } from '../../schema/case.js';
import type { Setup } from '../../schema/settings.js';

const startRecord = z.object({ format: z.literal(1), snapshot: z.string() });

/** Manifests and lock files, in any folder. */
const defaultKey = [
  ...[
    'package.json',
    'package-lock.json',
    'npm-shrinkwrap.json',
    'yarn.lock',
    'pnpm-lock.yaml',
    'pnpm-workspace.yaml',
    'bun.lock*',
    '.npmrc',
    '.yarnrc*',
    'patches/*.patch',
  ],
  ...[
    'pyproject.toml',
    'setup.py',
    'setup.cfg',
    '*requirements*.txt',
    '*requirements*.in',
    'requirements/**',
    'constraints*.txt',
    'poetry.lock',
    'uv.lock',
    'Pipfile*',
    'environment.y*ml',
  ],
  ...['go.mod', 'go.sum', 'go.work', 'Cargo.toml', 'Cargo.lock', 'rust-toolchain*'],
  ...[
    'pom.xml',
    '*.gradle',
    '*.gradle.kts',
    'gradle.lockfile',
    'libs.versions.toml',
    'Gemfile*',
    '*.gemspec',
    'composer.json',
    'composer.lock',
  ],
].map((name) => `**/${name}`);

/**
 * The snapshot of the earliest commit whose key files equal the base's: the one that last changed them. All the commits
 * after it share its layer, and since it is their ancestor, the layer can hold none of their future code.
 */
export async function startCommitOf(
  { source, snapshot }: PatchCase,
  setup: Setup,
  services: Services,
  signal: AbortSignal,
): Promise<string> {
  if (source === undefined) return snapshot;
  const globs = (setup.key ?? [...defaultKey, ...filesRunBy(setup.command)]).map((glob) =>
    glob.replace(/^\.\//, ''),
  );
  const key = keys.setupStart(sha256(JSON.stringify([snapshot, globs])));
  const known = await readRecord(services.store, key, startRecord).catch(unlessDamaged);
  if (known) {
    // This does nothing unless the snapshot was found damaged, and dropped.
    await storeCommit(source, known.snapshot, services, signal);
    return known.snapshot;
  }
  const commit = await lastChangeOf(source, snapshot, globs, { env: services.env, signal });
  // A submodule of an old commit may be gone. The base, which is stored already, then serves.
  const start = await storeCommit(source, commit, services, signal).then(
    () => commit,
    (error: unknown) => {
      if (!(error instanceof SubmoduleFault)) throw error;
      return snapshot;
    },
  );
  await services.store.put(key, JSON.stringify({ format: 1, snapshot: start }));
  return start;
}

/** The scripts that a command runs and the lists that it installs, as in `sh scripts/deps.sh` or `pip install -r dev.txt`. */
export function filesRunBy(command: string): string[] {
  const before =
    /(?:^|[;&|\n]|\b(?:sh|bash|node|python[\d.]*)| -r) *(\.\/\w[\w./-]*|\w[\w./-]*\.(?:sh|py|[cm]?js|txt|in)\b)/g;
  const named = [...command.matchAll(before)].map(([, path = '']) => path);
  const recipes = /(?:^|[\s;&|])make(?:$|[\s;&|])/.test(command) ? ['**/*[Mm]akefile', '**/*.mk'] : [];
  return [...named.filter((path) => !path.includes('..')), ...recipes];
}
