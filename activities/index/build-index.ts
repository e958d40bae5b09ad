import { unpack } from '../../adapters/search/backends/packed-points.js';
import { batches } from '../../adapters/search/batches.js';
import type { Space } from '../../adapters/search/embeddings/space.js';
import { sourceFiles } from '../../adapters/search/source-files.js';
import { formatNumber } from '../../domain/report/text.js';
import { contentsOf, type Manifest } from '../../domain/search/manifest.js';
import { type Role, roleOf } from '../../domain/search/roles.js';
import { skipByListing } from '../../domain/search/skips.js';
import { indexEmbeddings } from './index-embeddings.js';
import { countFilesByTerm, indexTerms } from './index-terms.js';
import type { Indexing } from './indexing.js';

const pointsPerCopy = 2000;

/** Does whatever is not yet done for a snapshot, and returns its manifest once the backend holds it all. */
export async function buildIndex(
  space: Space | undefined,
  embed: readonly Role[],
  indexing: Indexing,
): Promise<Manifest> {
  const listed = await sourceFiles(indexing.snapshot);
  const outcomes = await indexTerms(
    listed.filter((file) => !skipByListing(file)),
    indexing,
  );

  const skipped: Manifest['skipped'] = {};
  const indexed = listed.flatMap((file) => {
    const outcome = skipByListing(file) ?? outcomes.get(file.key) ?? 'empty';
    if (typeof outcome === 'number') {
      return [
        { ...file, chunks: outcome, embedded: space !== undefined && embed.includes(roleOf(file.path)) },
      ];
    }
    skipped[outcome] = (skipped[outcome] ?? 0) + 1;
    return [];
  });

  const manifest: Manifest = {
    format: 1,
    files: indexed.map(({ rawPath, key, chunks, embedded }) => ({ rawPath, key, chunks, embedded })),
    skipped,
    termCounts: await countFilesByTerm(indexed, indexing),
    space: space?.id,
    packs: space
      ? await indexEmbeddings(
          indexed.filter((file) => file.embedded),
          space,
          indexing,
        )
      : [],
  };
  await fillBackend(manifest, indexing);
  return manifest;
}

/**
 * Copies the vectors from the local index to the search backend. There is nothing to copy when the backend is
 * that index.
 */
async function fillBackend({ files, space }: Manifest, { local, backend, context }: Indexing): Promise<void> {
  for (const [shelf, contents] of contentsOf(files, space)) {
    const lacking = await backend.lacking(shelf, contents);
    let done = 0;
    for (const batch of batches(lacking, pointsPerCopy, ({ points }) => points)) {
      context.signal.throwIfAborted();
      context.draining.throwIfAborted();
      context.progress(
        `Writing ${shelf} to ${backend.name}: ${formatNumber(done)} of ${formatNumber(lacking.length)} files`,
      );
      await backend.put(
        shelf,
        batch.map(({ key }) => ({ key, points: unpack(local.read(shelf, key)) })),
      );
      done += batch.length;
    }
  }
}
