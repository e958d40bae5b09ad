import { aligned } from '../../adapters/search/database.js';
import type { Chunk } from '../../domain/search/chunks.js';
import { contentsOf, shelves } from '../../domain/search/manifest.js';
import { queryWeights } from '../../domain/search/query.js';
import { roleOf } from '../../domain/search/roles.js';
import { TermCounts } from '../../domain/search/term-counts.js';
import { queryVector } from '../../domain/search/vectors.js';
import type { OpenIndex } from './open-index.js';

export async function searchIndex(
  { manifest, backend }: OpenIndex,
  text: string,
  limit: number,
): Promise<(Chunk & { path: string; score: number })[]> {
  const counts = new TermCounts(
    manifest.termCounts.files,
    new Uint32Array(aligned(Buffer.from(manifest.termCounts.table, 'base64'))),
  );
  const query = queryVector(queryWeights(text, counts));
  const contents = contentsOf(manifest.files, undefined).get(shelves.chunks);
  if (!contents || query.ids.length === 0) return [];
  const hits = await backend.best(shelves.chunks, contents, query, 200);
  return hits
    .flatMap(({ key, chunk, score }) =>
      manifest.files
        .filter((file) => file.key === key)
        .map(({ rawPath: path }) => ({
          path,
          ...chunk,
          score: score * (roleOf(path) === 'source' ? 1 : 0.6),
        })),
    )
    .sort((a, b) => b.score - a.score)
    .slice(0, limit);
}
