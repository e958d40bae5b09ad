import type { Snapshot } from '../../adapters/git/snapshot.js';
import type { Backend } from '../../adapters/search/backends/backend.js';
import { openSpace, type Space } from '../../adapters/search/embeddings/space.js';
import { searchServicesOf } from '../../adapters/search/search-services.js';
import { indexVersion } from '../../adapters/search/source-files.js';
import { sha256 } from '../../adapters/store/keys.js';
import {
  contentsOf,
  type IndexedFile,
  type IndexSummary,
  type Manifest,
} from '../../domain/search/manifest.js';
import type { SearchMode } from '../../domain/search/modes.js';
import { type SearchSettings, withDefaults } from '../../domain/search/settings.js';
import { sum } from '../../domain/statistics/descriptive.js';
import type { ActivityContext } from '../context.js';
import { buildIndex } from './build-index.js';
import { type Effort, type Indexing, showingWaits } from './indexing.js';

/** An index that was whole in its backend when it was opened. */
export interface OpenIndex {
  readonly snapshot: Snapshot;
  readonly mode: SearchMode;
  readonly manifest: Manifest;
  readonly backend: Backend;
  readonly space: Space | undefined;
  readonly summary: IndexSummary;
  readonly effort: Effort;
}

/** Builds what is missing, whether that is all of a new commit or only this worker's copy of an old one. */
export async function openIndex(
  snapshot: Snapshot,
  settings: SearchSettings | undefined,
  context: ActivityContext,
): Promise<OpenIndex> {
  const { mode, embeddings, embed } = withDefaults(settings);
  const search = await searchServicesOf(context.services);
  const { catalogue, backend } = search;
  const effort = { parsedFiles: 0, embeddedTexts: 0, embeddingTokens: 0 };
  const indexing: Indexing = { ...search, snapshot, context, effort };
  const space =
    mode === 'keyword' ? undefined : await openSpace(embeddings, context.services, showingWaits(context));
  const recipe = JSON.stringify([indexVersion, space && [space.id, [...new Set(embed)].sort()]]);
  const id = `${snapshot.id}-${sha256(recipe).slice(0, 8)}`;

  const ifWhole = async (): Promise<Manifest | undefined> => {
    const manifest = await catalogue.manifest(id);
    return manifest && (await isWhole(manifest, backend)) ? manifest : undefined;
  };
  const use = async (manifest: Manifest): Promise<OpenIndex> => {
    const summary = summarize(id, snapshot, space, manifest);
    await catalogue.putSummary(summary);
    return { snapshot, mode, manifest, backend, space, summary, effort };
  };
  const build = async (): Promise<Manifest> => {
    const manifest = await buildIndex(space, embed, indexing);
    await catalogue.putManifest(id, manifest);
    return manifest;
  };

  const ready = await ifWhole();
  if (ready) return use(ready);
  context.progress('Waiting for its turn to index');
  const turn = search.exclusively(async () => use((await ifWhole()) ?? (await build())), context.signal);
  return turn.finally(() => context.progress(undefined));
}

async function isWhole({ files, space }: Manifest, backend: Backend): Promise<boolean> {
  for (const [shelf, contents] of contentsOf(files, space)) {
    if ((await backend.lacking(shelf, contents)).length > 0) return false;
  }
  return true;
}

function summarize(
  id: string,
  snapshot: Snapshot,
  space: Space | undefined,
  { files, skipped }: Manifest,
): IndexSummary {
  const chunksIn = (some: IndexedFile[]): number => sum(some.map(({ chunks }) => chunks));
  return {
    format: 1,
    id,
    snapshot: snapshot.id,
    model: space?.model ?? null,
    files: files.length,
    chunks: chunksIn(files),
    embeddedChunks: chunksIn(files.filter(({ embedded }) => embedded)),
    skipped,
    usedAt: new Date().toISOString(),
  };
}
