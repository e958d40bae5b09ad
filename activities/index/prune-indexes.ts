import { searchServicesOf } from '../../adapters/search/search-services.js';
import type { Services } from '../../adapters/services.js';
import { contentsOf, type IndexSummary } from '../../domain/search/manifest.js';

export interface Pruning {
  pruned: IndexSummary[];
  kept: IndexSummary[];
}

/** Deletes the indexes not opened since the time `cutoff`, then the vectors that no remaining index needs. */
export async function pruneIndexes(cutoff: number, dryRun: boolean, services: Services): Promise<Pruning> {
  const { catalogue, packs, local, backend, exclusively } = await searchServicesOf(services);
  return exclusively(async () => {
    const summaries = await catalogue.summaries();
    const kept = summaries.filter(({ usedAt }) => Date.parse(usedAt) > cutoff);
    const pruned = summaries.filter((summary) => !kept.includes(summary));
    if (dryRun) return { pruned, kept };
    for (const { id } of pruned) await catalogue.delete(id);

    const [liveKeys, livePacks] = [new Map<string, Set<string>>(), new Set<string>()];
    for (const { id } of kept) {
      const manifest = await catalogue.manifest(id);
      for (const pack of manifest?.packs ?? []) livePacks.add(pack);
      for (const [shelf, contents] of contentsOf(manifest?.files ?? [], manifest?.space)) {
        const keys = liveKeys.get(shelf) ?? new Set();
        for (const { key } of contents) keys.add(key);
        liveKeys.set(shelf, keys);
      }
    }
    for (const holder of new Set([backend, local])) await holder.keepOnly(liveKeys);
    await packs.deleteUnused(livePacks, cutoff);
    return { pruned, kept };
  });
}
