import { z } from 'zod';
import { skipReasons } from './skips.js';

const count = z.int().nonnegative();

/** What an index holds, and when it was last opened. */
export const indexSummary = z.object({
  format: z.literal(1),
  id: z.string(),
  snapshot: z.string(),
  /** The embedding model. Null in a keyword index. */
  model: z.string().nullable(),
  files: count,
  chunks: count,
  embeddedChunks: count,
  skipped: z.partialRecord(z.enum(skipReasons), count),
  usedAt: z.iso.datetime(),
});

/** `key` names the content, and so its points in a backend. `rawPath` has a character for each byte of the path. */
const indexedFile = z.object({ rawPath: z.string(), key: z.string(), chunks: count, embedded: z.boolean() });

/** All that makes an index one commit's. The vectors that it names are shared with every other. */
export const manifest = z.object({
  format: z.literal(1),
  files: z.array(indexedFile),
  skipped: indexSummary.shape.skipped,
  /** What a `TermCounts` is made from, with its table in base64. */
  termCounts: z.object({ files: count, table: z.string() }),
  /** The id of the embeddings' space, and the packs in the store that hold this index's part of it. */
  space: z.string().optional(),
  packs: z.array(z.string()),
});

export type IndexSummary = z.infer<typeof indexSummary>;
export type IndexedFile = z.infer<typeof indexedFile>;
export type Manifest = z.infer<typeof manifest>;

/** A file's content, and the number of points that it has on a shelf. */
export interface Content {
  key: string;
  points: number;
}

export const shelves = {
  files: 'files',
  chunks: 'chunks',
  embeddings: (space: string): string => `embeddings-${space}`,
};

/** What a backend must hold for these files to be searched, by shelf. A copied file is there once. */
export function contentsOf(files: readonly IndexedFile[], space: string | undefined): Map<string, Content[]> {
  const distinct = (some: readonly IndexedFile[]): Content[] => [
    ...new Map(some.map(({ key, chunks }) => [key, { key, points: chunks }])).values(),
  ];
  const all = distinct(files);
  const byShelf = new Map([
    [shelves.files, all.map(({ key }) => ({ key, points: 1 }))],
    [shelves.chunks, all],
  ]);
  if (space) byShelf.set(shelves.embeddings(space), distinct(files.filter((file) => file.embedded)));
  return new Map([...byShelf].filter(([, contents]) => contents.length > 0));
}
