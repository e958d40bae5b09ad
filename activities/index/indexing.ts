import type { Snapshot } from '../../adapters/git/snapshot.js';
import type { Waiting } from '../../adapters/search/embeddings/embedder.js';
import type { SearchServices } from '../../adapters/search/search-services.js';
import type { ActivityContext } from '../context.js';

/** What one call had to do, as opposed to finding it done. */
export interface Effort {
  parsedFiles: number;
  embeddedTexts: number;
  /** As an endpoint billed them. */
  embeddingTokens: number;
}

/**
 * What the steps of one index build share. Each step saves its work in batches, so a crash loses one batch at
 * most.
 */
export interface Indexing extends SearchServices {
  readonly snapshot: Snapshot;
  readonly context: ActivityContext;
  readonly effort: Effort;
}

export function showingWaits({ signal, progress }: ActivityContext): Waiting {
  return {
    signal,
    async onRetry({ reason, wait }) {
      progress(`Waiting: ${reason}`);
      await wait();
    },
  };
}
