/** Mounts are read where they lie, so a run records their hashes, by which a rerun tells that one has changed. */

import { createHash } from 'node:crypto';
import { readdir, readFile, readlink, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import pMap from 'p-map';
import { cliOptions, optionsOf } from '../../domain/agents/outside.js';
import { kindNamed } from '../../domain/kinds.js';
import type { CaseEntry, FrozenSuite } from '../../domain/runs/run.js';
import type { Suite } from '../../domain/suite/suite.js';
import type { Variant } from '../../domain/suite/variant.js';
import type { Services } from '../services.js';
import { sha256 } from '../store/keys.js';
import { storeConcurrency } from '../store/records.js';

/** Files and folders that change without any program having changed. */
const ignored = ['.git', '__pycache__', '.pytest_cache', '.DS_Store'];
/** A mount can be a whole toolchain. Past these limits only names and sizes count, and then nothing. */
const limits = { fileBytes: 16 * 2 ** 20, bytes: 128 * 2 ** 20, entries: 20_000 };
const installed = ['node_modules', 'site-packages'];

const mounting = cliOptions.pick({ mounts: true }).loose();

export function variantMounts({ folder }: Suite, { agent }: Variant): string[] {
  // A command agent has `mounts` beside its `command`; a CLI agent has them among its options.
  const mounts = [agent, optionsOf(agent)].flatMap((spec) => mounting.safeParse(spec).data?.mounts ?? []);
  return mounts.map((path) => resolve(folder, path));
}

export async function caseMounts({ runs }: Services, entry: CaseEntry): Promise<string[]> {
  const { schema } = kindNamed(entry.kind);
  return schema.mountsOf ? schema.mountsOf(await runs.case(entry)) : [];
}

export async function withMountHashes(services: Services, frozen: FrozenSuite): Promise<FrozenSuite> {
  const { suite, cases } = frozen;
  const paths = new Set([
    ...suite.variants.flatMap((variant) => variantMounts(suite, variant)),
    ...(await pMap(cases, (entry) => caseMounts(services, entry), { concurrency: storeConcurrency })).flat(),
  ]);
  if (paths.size === 0) return frozen;
  const own = [services.home, services.store.location];
  const hashes = await pMap(paths, async (path) => [path, await hashMount(path, own)], { concurrency: 4 });
  return { ...frozen, mounts: Object.fromEntries(hashes) };
}

/** Breadth first, so that the limits fall on what lies deepest, and with installed packages last. */
async function hashMount(root: string, skipped: string[]): Promise<string> {
  const hash = createHash('sha256');
  const left = { ...limits };
  const [paths, packages] = [[root], [] as string[]];
  for (const queue of [paths, packages]) {
    for (const path of queue) {
      if (left.entries-- <= 0) break;
      const link = path === root ? undefined : await readlink(path).catch(() => undefined);
      // What only the workers have, or this user cannot read, counts by its name.
      const found = await stat(path).catch(() => undefined);
      let content = link ?? '';
      if (found?.isFile()) {
        const isRead = found.size <= Math.min(left.fileBytes, left.bytes);
        if (isRead) left.bytes -= found.size;
        content = isRead ? sha256(await readFile(path).catch(() => '')) : String(found.size);
      } else if (found?.isDirectory() && link === undefined) {
        const names = (await readdir(path).catch(() => [])).filter((name) => !ignored.includes(name));
        const next = installed.includes(basename(path)) ? packages : queue;
        for (const name of names.sort()) if (!skipped.includes(join(path, name))) next.push(join(path, name));
      }
      hash.update(`${path.slice(root.length)}\0${content}\0`);
    }
  }
  return hash.digest('hex');
}
