import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Snapshot } from '../../adapters/git/snapshot.js';
import { askRetriever, retrieverFault } from '../../adapters/search/retriever.js';
import { readSource, sourceFiles } from '../../adapters/search/source-files.js';
import { oneLine } from '../../domain/report/text.js';
import { type Excerpt, shown } from '../../domain/search/excerpt.js';
import type { Place, Retriever, RetrieverRequest } from '../../domain/search/retriever.js';
import type { AttemptContext } from '../context.js';

const longestQuery = 100_000;

/**
 * Searches with a team's own retriever. It only names places, and their text is read from the snapshot, so a
 * retriever that has indexed a later commit cannot show the fix.
 */
export async function retrieverSearch(
  retriever: Retriever,
  about: Omit<RetrieverRequest, 'query'>,
  snapshot: Snapshot,
  { services, journal, signal }: AttemptContext,
): Promise<(query: string) => Promise<Excerpt[]>> {
  const files = new Map((await sourceFiles(snapshot)).map((file) => [file.path, file]));
  const nonsense = (what: string) =>
    retrieverFault(retriever.url, `named ${what}. Has it indexed ${about.commit ?? about.repository}?`);

  async function excerptAt(place: Place): Promise<Excerpt[]> {
    const file = files.get(posix.normalize(place.path));
    if (!file) throw nonsense(`${oneLine(place.path, 200)}, which is not a file of the repository`);
    // A link could lead anywhere on the worker, and a submodule's entry has no text.
    if (!file.mode.startsWith('100')) return [];
    const { lines } = await readSource(snapshot, file.rawPath);
    const chunk = { symbol: '', startLine: place.startLine ?? 1, endLine: place.endLine ?? lines.length };
    if (chunk.startLine > lines.length)
      throw nonsense(`line ${chunk.startLine} of ${file.path}, which is past its end`);
    return [{ path: file.path, score: 0, ...chunk, ...shown(lines, chunk) }];
  }

  async function search(query: string): Promise<Excerpt[]> {
    let started = performance.now();
    const wait = async (ms: number) => {
      await journal.append({ type: 'wait', reason: "the retriever's rate limit", ms });
      await sleep(ms, undefined, { signal });
      started = performance.now();
    };
    const request = { query: query.slice(0, longestQuery), ...about };
    const places = await askRetriever(retriever, request, services.env, { signal, wait });
    const excerpts = (await Promise.all(places.map(excerptAt))).flat();
    journal.clock?.charge(performance.now() - started);
    return excerpts;
  }

  // Only its reply tells a slow retriever from a dead one, so the wait counts as the agent's time once that has come.
  return async (query) => (query.trim() ? (journal.clock?.off(() => search(query)) ?? search(query)) : []);
}
