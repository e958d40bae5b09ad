import { type Pruning, pruneIndexes as prune } from '../../activities/index/prune-indexes.js';
import { Catalogue } from '../../adapters/search/catalogue.js';
import { openServices } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import { InputError } from '../../domain/problems.js';
import type { IndexSummary } from '../../domain/search/manifest.js';
import { toMs } from '../../domain/suite/fields.js';

export interface PruneIndexesOptions {
  /** Such as `12h` or `30d`, the default. `0s` prunes every index. */
  unusedFor?: string;
  dryRun?: boolean;
  env?: Env;
}

/** The most recently used first. */
export async function listIndexes({ env }: { env?: Env } = {}): Promise<IndexSummary[]> {
  return new Catalogue((await openServices(env)).store).summaries();
}

export async function pruneIndexes({
  unusedFor = '30d',
  dryRun = false,
  env,
}: PruneIndexesOptions = {}): Promise<Pruning> {
  const ms = /^(?:\d+(?:\.\d+)? ?[smhdw] ?)+$/.test(unusedFor) ? toMs(unusedFor) : Number.NaN;
  if (Number.isNaN(ms)) {
    throw new InputError(
      `"${unusedFor}" is not a duration. Give a unit (s, m, h, d or w), as in 12h or 30d.`,
    );
  }
  return prune(Date.now() - ms, dryRun, await openServices(env));
}
