/**
 * Part of a task's folder as one blob: a line of JSON that lists the entries, then their contents. A dataset has
 * thousands of folders, and a build needs the modes, links and empty folders that `Blobs.putFolder` leaves out.
 */
import { z } from 'zod';

const listing = z.array(
  z.object({ path: z.string(), type: z.enum(['file', 'folder', 'link']), mode: z.int(), size: z.int() }),
);

export interface ArchiveEntry {
  /** Relative to the task's folder. A folder comes before what it holds. */
  path: string;
  type: 'file' | 'folder' | 'link';
  mode: number;
  /** For a link, its target. */
  content: Buffer;
}

export function pack(entries: ArchiveEntry[]): Buffer {
  const listed = entries.map(({ path, type, mode, content }) => ({ path, type, mode, size: content.length }));
  return Buffer.concat([
    Buffer.from(`${JSON.stringify(listed)}\n`),
    ...entries.map(({ content }) => content),
  ]);
}

export function unpack(archive: Buffer): ArchiveEntry[] {
  let at = archive.indexOf('\n') + 1;
  return listing.parse(JSON.parse(archive.toString('utf8', 0, at))).map(({ size, ...entry }) => {
    at += size;
    return { ...entry, content: archive.subarray(at - size, at) };
  });
}

/** The entries below a folder, with paths relative to it. */
export function below(folder: string, entries: ArchiveEntry[]): ArchiveEntry[] {
  return entries
    .filter(({ path }) => path.startsWith(`${folder}/`))
    .map((entry) => ({ ...entry, path: entry.path.slice(folder.length + 1) }));
}

export function isOfEnvironment(path: string): boolean {
  return /^environment(\/|$)/.test(path);
}
