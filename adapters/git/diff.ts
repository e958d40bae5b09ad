import { lstatSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { basename, dirname, extname } from 'node:path/posix';
import { groupBy } from '../../domain/report/group.js';
import type { Change, FileEntry, Sandbox } from '../sandbox/sandbox.js';
import { foldersAbove, pathIn, writeFiles } from '../sandbox/workspace-files.js';
import { entriesOf, stage, submoduleMode, unstage } from './entries.js';
import { fromRaw, type RawPath, type Repository, toRaw } from './git.js';
import { type Snapshot, withPrivateRepository } from './snapshot.js';

export interface DiffOptions {
  /** How much new content the patch may carry. */
  maxBytes?: number;
  /** New files to take even if the project ignores them. */
  include?: string[];
  /** Files and folders that are no part of the project, such as installed dependencies. */
  exclude?: readonly RawPath[];
  signal?: AbortSignal;
}

export interface Diff {
  /** For `git apply`. Empty when nothing changed. */
  patch: Buffer;
  /** Files that did not fit, which are left as the snapshot has them. */
  omitted: { path: string; bytes: number }[];
}

const defaultMaxBytes = 16 * 2 ** 20;
const mostNewFiles = 5000;
/** git reads .gitignore and .gitattributes whole, wherever it meets them, and dies of a huge one. */
const largestSettings = 2 ** 20;
/** Leaves room under PATH_MAX for the folder that the patch is applied in. */
const longestPath = 2048;

/**
 * What changed since the snapshot, whatever became of the workspace's own `.git`. It ends the sandbox's processes.
 * git runs on the worker, on copies of the changed files, so it meets nothing else that the agent made.
 */
export async function diffWorkspace(
  sandbox: Sandbox,
  snapshot: Snapshot,
  { maxBytes = defaultMaxBytes, include = [], exclude = [], signal }: DiffOptions = {},
): Promise<Diff> {
  const [excluded, included] = [new Set(exclude), new Set(include.map(toRaw))];
  const isExcluded = (path: RawPath) =>
    excluded.size > 0 &&
    !included.has(path) &&
    [...foldersAbove(path), path].some((each) => excluded.has(each));
  const changes = (await sandbox.listChanges()).filter(
    ({ path }) => !/(^|\/)\.git(\/|$)/.test(path) && !isExcluded(path),
  );
  if (changes.length === 0) return { patch: Buffer.alloc(0), omitted: [] };
  const take = async (repository: Repository, base: string, scratch: string) => {
    const modes = new Map((await entriesOf(repository, base)).map(({ path, mode }) => [path, mode]));
    const omitted = changes.filter(isHugeSettings);
    const usable = changes.filter((change) => !isHugeSettings(change));
    const written = usable.filter(({ deleted }) => !deleted);
    const isInSubmodule = (path: RawPath) =>
      [...foldersAbove(path), path].some((each) => modes.get(each) === submoduleMode);
    const edited = written.filter(({ path }) => modes.has(path) && !isInSubmodule(path));
    const untracked = written.filter(({ path }) => !modes.has(path) && !isInSubmodule(path));

    const rules = await ignoreRules(sandbox, snapshot, usable, untracked);
    const ignored = await ignoredAmong(await holding(rules, repository, join(scratch, 'rules')), untracked);
    for (const path of include) ignored.delete(toRaw(path));
    const added = untracked.filter(({ path }) => !ignored.has(path));
    const crowded = new Set(crowdsAmong(bySize(added), snapshot));
    for (const change of crowded) omitted.push(change);

    // Edits come first and small files before large, so that a fix is not lost to a log or a build beside it.
    const kept: RawPath[] = [];
    let room = maxBytes;
    for (const change of [...bySize(edited), ...bySize(added.filter((each) => !crowded.has(each)))]) {
      if (change.bytes > room || change.path.length > longestPath) {
        omitted.push(change);
      } else {
        kept.push(change.path);
        room -= change.bytes + change.path.length;
      }
    }
    await unstage(
      repository,
      changes.filter(({ deleted }) => deleted).map(({ path }) => path),
    );
    await stage(await holding(await sandbox.getFiles(kept), repository, join(scratch, 'files')), kept);
    const patch = await repository.run(['diff-index', '--cached', '--patch', '--binary', '-M', base]);
    return { patch, omitted: omitted.map(({ path, bytes }) => ({ path: fromRaw(path), bytes })) };
  };
  return withPrivateRepository(snapshot, take, signal);
}

function isHugeSettings({ path, bytes }: Change): boolean {
  return bytes > largestSettings && ['.gitignore', '.gitattributes'].includes(basename(path));
}

function bySize(changes: Change[]): Change[] {
  return changes.toSorted((a, b) => a.bytes - b.bytes || (a.path < b.path ? -1 : 1));
}

/** The repository with a new work tree that holds just these files. */
async function holding(files: FileEntry[], repository: Repository, dir: string): Promise<Repository> {
  await mkdir(dir);
  await writeFiles(dir, files);
  return repository.over(dir);
}

/** The .gitignore files that bear on the new files, as the workspace has them, within the patch's default size. */
async function ignoreRules(
  sandbox: Sandbox,
  snapshot: Snapshot,
  changes: Change[],
  untracked: Change[],
): Promise<FileEntry[]> {
  const folders = new Set(untracked.map(({ path }) => dirname(path)));
  const above = new Set([...folders].flatMap((folder) => foldersAbove(folder === '.' ? '' : `${folder}/`)));
  const paths = [...above]
    .filter((folder) => folder.length < longestPath)
    .map((folder) => (folder ? `${folder}/.gitignore` : '.gitignore'));
  const changed = new Map(changes.map((change) => [change.path, change]));
  let room = defaultMaxBytes;
  const fits = ({ bytes }: Change): boolean => {
    room -= bytes;
    return room >= 0;
  };
  const wanted = bySize(paths.flatMap((path) => changed.get(path) ?? [])).filter(fits);
  // git follows no link to a .gitignore.
  const rules = (await sandbox.getFiles(wanted.map(({ path }) => path))).filter(
    ({ type }) => type !== 'link',
  );
  for (const path of paths) {
    if (changed.has(path) || !inBase(snapshot, path, 'file')) continue;
    rules.push({ path, type: 'file', content: await readFile(pathIn(snapshot.dir, path)) });
  }
  return rules;
}

async function ignoredAmong(repository: Repository, untracked: Change[]): Promise<Set<RawPath>> {
  if (untracked.length === 0) return new Set();
  // With ./ in front, no name is taken for a pathspec's magic, such as `:(top)`.
  const input = Buffer.from(untracked.map(({ path }) => `./${path}\0`).join(''), 'latin1');
  const args = ['check-ignore', '--no-index', '--stdin', '-z'];
  // It exits with 1 when nothing is ignored.
  const printed = await repository.run(args, { input, allowedCode: 1 });
  const paths = printed.toString('latin1').split('\0');
  return new Set(paths.map((path) => path.slice('./'.length)));
}

/**
 * The new files to do without, where there are too many to grade quickly. They go by whole groups, the
 * largest first, so that a fix is not lost among them: a new folder, or a folder's files of one type.
 */
function crowdsAmong(added: Change[], snapshot: Snapshot): Change[] {
  if (added.length <= mostNewFiles) return [];
  const outermostNew = new Map<RawPath, RawPath | undefined>();
  const newFolderOf = (folder: RawPath): RawPath | undefined => {
    if (!outermostNew.has(folder)) {
      const isOld = folder === '.' || inBase(snapshot, folder, 'folder');
      outermostNew.set(folder, isOld ? undefined : (newFolderOf(dirname(folder)) ?? folder));
    }
    return outermostNew.get(folder);
  };
  const groups = groupBy(added, ({ path, bytes }) =>
    JSON.stringify(
      newFolderOf(dirname(path)) ?? [dirname(path), extname(path).replace(/\d+/g, ''), bytes === 0],
    ),
  );
  let left = added.length;
  return [...groups.values()]
    .sort((a, b) => b.length - a.length)
    .flatMap((group) => {
      if (left <= mostNewFiles) return [];
      left -= group.length;
      return group;
    });
}

/** Whether the snapshot has such a thing there, reached through no link. */
function inBase(snapshot: Snapshot, path: RawPath, type: 'file' | 'folder'): boolean {
  const statOf = (each: RawPath) => lstatSync(pathIn(snapshot.dir, each), { throwIfNoEntry: false });
  if (!foldersAbove(path).every((folder) => statOf(folder)?.isDirectory())) return false;
  return (type === 'file' ? statOf(path)?.isFile() : statOf(path)?.isDirectory()) ?? false;
}
