import { batches } from '../../adapters/search/batches.js';
import type { Stored } from '../../adapters/search/embeddings/packs.js';
import type { Space } from '../../adapters/search/embeddings/space.js';
import { readSource, type SourceFile } from '../../adapters/search/source-files.js';
import { sha256 } from '../../adapters/store/keys.js';
import { formatNumber } from '../../domain/report/text.js';
import { type Chunk, textOf } from '../../domain/search/chunks.js';
import { shelves } from '../../domain/search/manifest.js';
import type { Vector } from '../../domain/search/vectors.js';
import { sum } from '../../domain/statistics/descriptive.js';
import { type Indexing, showingWaits } from './indexing.js';

type ChunkedFile = SourceFile & { chunks: number };

interface Passage {
  chunk: Chunk;
  text: string;
  hash: string;
}

const chunksPerBatch = 500;
/** Google takes 100 texts in a request, and Hugging Face's embedding server 32. */
const textsPerRequest = 32;

/** Puts the embeddings of each content into the local index, and returns the packs that they came from. */
export async function indexEmbeddings(
  files: readonly ChunkedFile[],
  space: Space,
  indexing: Indexing,
): Promise<string[]> {
  const { local, packs, context } = indexing;
  const shelf = shelves.embeddings(space.id);
  const [held, stored] = [local.holdings(shelf, files), new Set(await packs.list())];
  // An embedding counts as present only if the store still has its pack: another machine may have pruned it.
  const isFresh = ({ key }: ChunkedFile): boolean => !held.get(key)?.packs.every((pack) => stored.has(pack));
  const fresh = [...new Map(files.filter(isFresh).map((file) => [file.key, file])).values()];
  if (fresh.length) await packs.mirror(space.id, context.signal);

  const total = formatNumber(sum(fresh.map(({ chunks }) => chunks)));
  let done = 0;
  for (const batch of batches(fresh, chunksPerBatch, ({ chunks }) => chunks)) {
    context.progress(`Embedding with ${space.model}: ${formatNumber(done)} of ${total} chunks`);
    const read = await Promise.all(
      batch.map(async (file) => ({ file, passages: await passagesOf(file, space, indexing) })),
    );
    await embedNew(
      read.flatMap(({ passages }) => passages),
      space,
      indexing,
    );
    const entries = read.map(({ file: { key }, passages }) => {
      const found = passages.map(({ chunk, hash }) => ({ chunk, ...(packs.find(space.id, hash) as Stored) }));
      const points = found.map(({ chunk, vector }) => ({ chunk, ...vector }));
      return { key, points, packs: [...new Set(found.map(({ pack }) => pack))] };
    });
    await local.put(shelf, entries);
    done += sum(batch.map(({ chunks }) => chunks));
  }
  return [...new Set([...local.holdings(shelf, files).values()].flatMap((holding) => holding.packs))];
}

async function passagesOf(file: SourceFile, space: Space, { snapshot, local }: Indexing): Promise<Passage[]> {
  const { lines } = await readSource(snapshot, file.rawPath);
  return local.read(shelves.chunks, file.key).chunks.map((chunk) => {
    const text = space.textFor('document', textOf(lines, chunk));
    return { chunk, text, hash: sha256(text).slice(0, 24) };
  });
}

async function embedNew(
  passages: Passage[],
  space: Space,
  { packs, context, effort }: Indexing,
): Promise<void> {
  const unknown = new Map(
    passages.filter(({ hash }) => !packs.find(space.id, hash)).map((one) => [one.hash, one]),
  );
  const paidFor = new Map<string, Vector>();
  try {
    for (const request of batches(unknown.values(), textsPerRequest)) {
      context.draining.throwIfAborted();
      const { vectors, tokens } = await space.embed(
        request.map(({ text }) => text),
        showingWaits(context),
      );
      for (const [i, { hash }] of request.entries()) paidFor.set(hash, vectors[i] as Vector);
      effort.embeddedTexts += request.length;
      effort.embeddingTokens += tokens;
    }
  } finally {
    if (paidFor.size) await packs.add(space.id, paidFor);
  }
}
