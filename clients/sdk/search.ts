import type { ActivityContext } from '../../activities/context.js';
import { excerptsOf } from '../../activities/index/excerpts.js';
import { type Effort, showingWaits } from '../../activities/index/indexing.js';
import { openIndex } from '../../activities/index/open-index.js';
import { Searcher } from '../../activities/index/searcher.js';
import { snapshotOf } from '../../adapters/git/snapshot-of.js';
import { openServices } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import type { Excerpt } from '../../domain/search/excerpt.js';
import type { IndexSummary } from '../../domain/search/manifest.js';
import { type SearchSettings, searchSettings } from '../../domain/search/settings.js';
import { checked } from './checked.js';

export interface IndexOptions extends Omit<SearchSettings, 'results'> {
  /** A revision of a git repository, HEAD by default. A plain folder has none. */
  commit?: string;
  progress?(text: string): void;
  signal?: AbortSignal;
  env?: Env;
}

/** One commit, ready for any number of queries. Results come best first, 10 by default. */
export interface CodeIndex {
  readonly summary: IndexSummary;
  /** What had to be done to open it. */
  readonly effort: Effort;
  search(query: string, limit?: number): Promise<Excerpt[]>;
  searchFiles(query: string, limit?: number): Promise<{ path: string; score: number }[]>;
}

/** Indexes what is not yet indexed of a git path or URL, or of a plain folder. Needs no Temporal server. */
export async function index(repo: string, options: IndexOptions = {}): Promise<CodeIndex> {
  const { commit, progress, signal = new AbortController().signal, env, ...given } = options;
  const settings = checked(searchSettings, given);
  const services = await openServices(env);
  const context: ActivityContext = {
    services,
    signal,
    draining: signal,
    progress: (text) => text && progress?.(text),
    redactWith() {},
    async checkDisk() {},
  };
  const snapshot = await snapshotOf(repo, commit, services);
  const opened = await openIndex(snapshot, settings, context);
  let searcher: Searcher | undefined;
  const ranked = (query: string) => {
    searcher ??= new Searcher(opened);
    return searcher.search(query, showingWaits(context));
  };
  return {
    summary: opened.summary,
    effort: opened.effort,
    search: async (query, limit = 10) => excerptsOf(await ranked(query), limit, snapshot),
    searchFiles: async (query, limit = 10) =>
      (await ranked(query)).slice(0, limit).map(({ file, score }) => ({ path: file.path, score })),
  };
}
