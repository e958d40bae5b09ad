import { rm } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import pMap from 'p-map';
import { CampaignStore } from '../../adapters/campaigns/campaign-store.js';
import { type PrunedImages, pruneImages } from '../../adapters/sandbox/container/pull.js';
import { openServices, type Services } from '../../adapters/services.js';
import { keys } from '../../adapters/store/keys.js';
import { pruneLayers } from '../../adapters/store/layers.js';
import { storeConcurrency } from '../../adapters/store/records.js';
import { planBlobSweep } from '../../adapters/store/unused-blobs.js';
import type { Env } from '../../domain/env.js';
import { ConflictError } from '../../domain/problems.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { durationMs, timeSpan } from '../../domain/suite/fields.js';
import { newestFirst } from './list.js';

interface Retention {
  /** Runs that ended before this time may go. */
  before: string;
  /** When each run ended. One that has not is absent. */
  endedAt: ReadonlyMap<string, string>;
  /** Runs that campaigns, or the gates of unfinished runs, compare with. */
  baselines: ReadonlySet<string>;
}

export interface PruneOptions {
  /** How long ago a run must have ended, such as `90d`. */
  olderThan: string;
  dryRun?: boolean;
  /** Told how many of `setup`'s layers were deleted, for not having been used in that time. */
  onLayers?(count: number): void;
  /** Told how many blobs were deleted: cases, patches and other content that no remaining record needs. */
  onBlobs?(count: number): void;
  /** Also removes the container images that Retrial pulled on this machine, and has not used in that time. */
  images?: boolean;
  onImages?(images: PrunedImages): void;
  env?: Env;
}

/** Deletes old runs with their results and traces, and unused layers and blobs. It returns their ids. */
export async function prune({
  olderThan,
  dryRun,
  onLayers,
  onBlobs,
  images,
  onImages,
  env,
}: PruneOptions): Promise<string[]> {
  const before = new Date(Date.now() - durationMs(olderThan, '--older-than', timeSpan)).toISOString();
  const services = await openServices(env);
  const runs = await newestFirst(services, (message) => {
    throw new ConflictError(
      `Nothing was pruned, since a run that cannot be read may need the others. ${message}`,
    );
  });
  const endedAt = new Map<string, string>();
  await pMap(
    runs,
    async ({ id, importedFrom, createdAt }) => {
      const at = importedFrom ? createdAt : (await services.runs.ending(id))?.at;
      if (at) endedAt.set(id, at);
    },
    { concurrency: storeConcurrency },
  );
  const ofGates = runs.flatMap(({ id, untilDecided }) =>
    endedAt.has(id) ? [] : (untilDecided?.baselineRun ?? []),
  );
  const baselines = new Set([...(await baselinesOf(services)), ...ofGates]);
  const expired = expiredRuns(runs, { before, endedAt, baselines });
  const sweep = await planBlobSweep(services.store, expired);
  if (!dryRun) {
    for (const id of expired) await deleteRun(id, services);
    await sweep.finish();
  }
  onBlobs?.(sweep.doomed.length);
  const layers = await pruneLayers(services, before, dryRun);
  onLayers?.(layers.length);
  if (images) {
    const pruned = await pruneImages(services, before, dryRun);
    onImages?.(pruned);
  }
  return expired;
}

async function baselinesOf({ store }: Services): Promise<Set<string>> {
  const campaigns = new CampaignStore(store);
  const now = { at: new Date().toISOString() };
  const found = await pMap(
    await campaigns.all(),
    async ({ id, baseline }) => baseline ?? (await campaigns.previousFinished(id, now))?.runId,
  );
  return new Set(found.flatMap((id) => id ?? []));
}

/** Its record goes last, so that a prune that is cut short finds the run again. */
async function deleteRun(id: string, { store, runs }: Services): Promise<void> {
  const { explain, parent } = await runs.get(id);
  if (explain && parent) await store.delete(keys.explanation(parent.runId, id));
  // Workers cache runs by id, so a marker keeps the id of a pruned run from being used again.
  await store.put(keys.pruned(id), '');
  const last = [keys.rollup(id), keys.run(id), keys.ending(id)];
  const rest = (await store.list(`${keys.runs}${id}/`)).filter((key) => !last.includes(key));
  await pMap(rest, (key) => store.delete(key), { concurrency: storeConcurrency });
  for (const key of last) await store.delete(key);
  if (isAbsolute(store.location))
    await rm(join(store.location, keys.runs, id), { recursive: true, force: true });
}

/** The runs to delete, each rerun before its parent. A rerun reads traces from its ancestors, so it keeps them. */
function expiredRuns(runs: RunRecord[], { before, endedAt, baselines }: Retention): string[] {
  const parents = new Map(runs.map(({ id, parent }) => [id, parent?.runId]));
  const kept = new Set(
    runs.map(({ id }) => id).filter((id) => baselines.has(id) || (endedAt.get(id) ?? before) >= before),
  );
  for (const id of kept) kept.add(parents.get(id) ?? id);
  return runs
    .filter(({ id }) => !kept.has(id))
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt))
    .map(({ id }) => id);
}
