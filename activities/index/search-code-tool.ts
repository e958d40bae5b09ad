import { z } from 'zod';
import type { Snapshot } from '../../adapters/git/snapshot.js';
import type { Waiting } from '../../adapters/search/embeddings/embedder.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { type Excerpt, excerptsText } from '../../domain/search/excerpt.js';
import type { RetrieverRequest } from '../../domain/search/retriever.js';
import { withDefaults } from '../../domain/search/settings.js';
import { defineTool, type Tool } from '../attempt/tool.js';
import type { AttemptContext, StepContext } from '../context.js';
import { excerptsOf } from './excerpts.js';
import { openIndex } from './open-index.js';
import { retrieverSearch } from './retriever-search.js';
import { Searcher } from './searcher.js';

const mostWaitMs = 2000;

type Search = (query: string, signal: AbortSignal) => Promise<Excerpt[]>;

/** `origin` tells a variant's own retriever what the snapshot is. */
export async function searchCodeTool(
  snapshot: Snapshot,
  origin: Pick<RetrieverRequest, 'repository' | 'commit'>,
  context: AttemptContext,
): Promise<Tool> {
  const { suite, variant } = context;
  const limit = withDefaults(suite.search).results;
  const search: Search = variant.search
    ? await retrieverSearch(variant.search, { ...origin, limit }, snapshot, context)
    : await indexSearch(snapshot, limit, context);
  return defineTool({
    name: 'search_code',
    description:
      'Searches the repository, as it was before your changes, and shows the code that matches best.',
    input: z.object({
      query: z.string().describe('Words, identifiers, a path, an error message or a whole issue'),
    }),
    changesState: false,
    async run({ query }, signal) {
      const excerpts = await search(query, signal);
      return {
        output: excerptsText(excerpts),
        seen: excerpts.map(({ path, startLine, endLine }) => ({
          path,
          how: 'surfaced',
          lines: [startLine, endLine],
        })),
      };
    },
  });
}

/** Opens the index first, so that a worker with an empty disk fills it before the agent's clock starts. */
async function indexSearch(snapshot: Snapshot, limit: number, context: StepContext): Promise<Search> {
  const searcher = new Searcher(await openIndex(snapshot, context.suite.search, context));
  return async (query, signal) => excerptsOf(await searcher.search(query, briefly(signal)), limit, snapshot);
}

/**
 * A tool runs on the agent's clock, which an endpoint's outage must not use up. So a longer wait ends the try,
 * and the next one sits it out while it opens the index.
 */
function briefly(signal: AbortSignal): Waiting {
  let waitedMs = 0;
  return {
    signal,
    async onRetry({ reason, lostMs, waitMs, wait }) {
      waitedMs += lostMs + waitMs;
      if (waitedMs > mostWaitMs)
        throw new Fault('infrastructure', `search_code cannot embed its query: ${reason}`);
      await wait();
    },
  };
}
