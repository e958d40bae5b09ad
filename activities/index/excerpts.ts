import type { Snapshot } from '../../adapters/git/snapshot.js';
import { readSource } from '../../adapters/search/source-files.js';
import { type Excerpt, shown } from '../../domain/search/excerpt.js';
import type { RankedFile } from '../../domain/search/ranking.js';
import type { SearchedFile } from './searcher.js';

/** The best chunks of all the files, with their text. */
export async function excerptsOf(
  ranked: RankedFile<SearchedFile>[],
  limit: number,
  snapshot: Snapshot,
): Promise<Excerpt[]> {
  const chunks = ranked.flatMap(({ file, chunks }) =>
    chunks.map(({ chunk, score }) => ({ file, chunk, score })),
  );
  const excerpts: Excerpt[] = [];
  for (const { file, chunk, score } of chunks.sort((a, b) => b.score - a.score).slice(0, limit)) {
    const { lines } = await readSource(snapshot, file.rawPath);
    excerpts.push({ path: file.path, ...chunk, score, ...shown(lines, chunk) });
  }
  return excerpts;
}
