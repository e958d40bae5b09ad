import type { RawPath, Repository } from './git.js';

/** A file in a tree or an index. */
export interface Entry {
  mode: string;
  hash: string;
  path: RawPath;
}

export const submoduleMode = '160000';
export const deletedMode = '000000';

export async function entriesOf(repository: Repository, tree: string): Promise<Entry[]> {
  return (await repository.records(['ls-tree', '-r', '-z', tree])).map((record) => {
    const tab = record.indexOf('\t');
    const [mode = '', , hash = ''] = record.slice(0, tab).split(' ');
    return { mode, hash, path: record.slice(tab + 1) };
  });
}

/** The index's entries that differ from a tree's. A deleted one has `deletedMode`. */
export async function changedEntries(repository: Repository, tree: string): Promise<Entry[]> {
  const records = await repository.records(['diff-index', '--cached', '-z', tree]);
  return records.flatMap((record, at) => {
    const [, mode = '', , hash = ''] = record.split(' ');
    return at % 2 === 0 ? [{ mode, hash, path: records[at + 1] ?? '' }] : [];
  });
}

function addEntries(repository: Repository, entries: Entry[]): Promise<void> {
  const records = entries.map(({ mode, hash, path }) => `${mode} ${hash}\t${path}`);
  return repository.feed(['update-index', '-z', '--index-info'], records);
}

/** Tracks paths whatever they hold, if anything. */
async function addPlaceholders(repository: Repository, paths: RawPath[]): Promise<void> {
  const hash = (await repository.run(['hash-object', '-w', '--stdin'], { input: '' })).toString().trim();
  await addEntries(
    repository,
    paths.map((path) => ({ mode: '100644', hash, path })),
  );
}

/** Brings the index's entries for these paths into line with the work tree. */
export function stage(repository: Repository, paths: RawPath[]): Promise<void> {
  return repository.feed(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], paths);
}

export function unstage(repository: Repository, paths: RawPath[]): Promise<void> {
  return repository.feed(['update-index', '--force-remove', '-z', '--stdin'], paths);
}

/**
 * The files that the index lacks. git stops at a nested repository, and `git add` would run its
 * configuration, but a folder that holds a tracked path is read like any other.
 */
export async function untracked(repository: Repository, options: string[] = []): Promise<RawPath[]> {
  const placeholders = new Set<RawPath>();
  for (;;) {
    const found = await repository.records(['ls-files', '--others', '-z', ...options]);
    const nested = found
      .filter((path) => path.endsWith('/'))
      .map((folder) => `${folder}.retrial-placeholder`)
      .filter((path) => !placeholders.has(path));
    if (nested.length === 0) {
      await unstage(repository, [...placeholders]);
      return found.filter((path) => !path.endsWith('/'));
    }
    for (const path of nested) placeholders.add(path);
    await addPlaceholders(repository, nested);
  }
}
