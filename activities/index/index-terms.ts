import type { Entry } from '../../adapters/search/backends/backend.js';
import { batches } from '../../adapters/search/batches.js';
import { bytesOf } from '../../adapters/search/database.js';
import { outline } from '../../adapters/search/outline.js';
import { pacer } from '../../adapters/search/pacer.js';
import { readSource, type SourceFile } from '../../adapters/search/source-files.js';
import { formatNumber } from '../../domain/report/text.js';
import { chunksOf } from '../../domain/search/chunks.js';
import { pointsOfFile } from '../../domain/search/file-terms.js';
import { type Manifest, shelves } from '../../domain/search/manifest.js';
import { roleOf } from '../../domain/search/roles.js';
import { type SkipReason, skipByText } from '../../domain/search/skips.js';
import { TermCounts } from '../../domain/search/term-counts.js';
import type { Indexing } from './indexing.js';

const bytesPerBatch = 2 ** 20;

/** Puts the keyword vectors of each content into the local index. Says how many chunks it has, or why none. */
export async function indexTerms(
  files: readonly SourceFile[],
  indexing: Indexing,
): Promise<Map<string, number | SkipReason>> {
  const { local, context, effort } = indexing;
  const outcomes = new Map<string, number | SkipReason>();
  for (const [key, { points }] of local.holdings(shelves.chunks, files)) outcomes.set(key, points);
  const whole = local.holdings(shelves.files, files);
  const fresh = new Map(
    files.filter(({ key }) => !outcomes.has(key) || !whole.has(key)).map((file) => [file.key, file]),
  );

  let done = 0;
  for (const batch of batches(fresh.values(), bytesPerBatch, (file) => file.bytes)) {
    context.draining.throwIfAborted();
    context.progress(`Indexing: ${formatNumber(done)} of ${formatNumber(fresh.size)} files`);
    const entries: Record<'files' | 'chunks', Entry[]> = { files: [], chunks: [] };
    for (const { key, ...file } of batch) {
      context.signal.throwIfAborted();
      const parsed = await parse(file, indexing);
      outcomes.set(key, typeof parsed === 'string' ? parsed : parsed.chunks.length);
      if (typeof parsed === 'string') continue;
      entries.files.push({ key, points: [parsed.file] });
      entries.chunks.push({ key, points: parsed.chunks });
    }
    await local.put(shelves.files, entries.files);
    await local.put(shelves.chunks, entries.chunks);
    effort.parsedFiles += entries.files.length;
    done += batch.length;
  }
  return outcomes;
}

async function parse(
  { path, rawPath }: Omit<SourceFile, 'key'>,
  { snapshot }: Indexing,
): Promise<ReturnType<typeof pointsOfFile> | SkipReason> {
  const { text, lines } = await readSource(snapshot, rawPath);
  const skip = skipByText(text, lines);
  if (skip) return skip;
  const definitions = await outline(path, text);
  const chunks = chunksOf(lines, definitions);
  return chunks.length ? pointsOfFile(lines, chunks, definitions) : 'empty';
}

/** How many source files hold each term. Translations and fixtures would make the words of code look rare. */
export async function countFilesByTerm(
  files: readonly SourceFile[],
  { local, context }: Indexing,
): Promise<Manifest['termCounts']> {
  const sources = files.filter(({ path }) => roleOf(path) === 'source');
  const counted = sources.length ? sources : files;
  const [counts, pause] = [new Map<number, number>(), pacer(context.signal)];
  for (const { key } of counted) {
    await pause();
    for (const id of local.read(shelves.files, key).ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  }
  return { files: counted.length, table: bytesOf(TermCounts.tableOf(counts)).toString('base64') };
}
