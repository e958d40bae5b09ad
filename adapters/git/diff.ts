import { lstatSync, type Stats } from 'node:fs';
import { copyFile, rm } from 'node:fs/promises';
import { dirname, extname } from 'node:path/posix';
import { execa } from 'execa';
import { groupBy } from '../../domain/report/group.js';
import type { Workspace } from '../sandbox/sandbox.js';
import { stage, unstage, untracked } from './entries.js';
import { fromRaw, type RawPath, type Repository, toRaw } from './git.js';
import { pathIn, type Snapshot, withPrivateRepository } from './snapshot.js';

export interface DiffOptions {
  /** How much new content the patch may carry. */
  maxBytes?: number;
  /** New files to take even if the project ignores them. */
  include?: string[];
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
const largestSettings = 2 ** 20;
/** Leaves room under PATH_MAX for the folder that the patch is applied in. */
const longestPath = 2048;

/** What changed since the snapshot, whatever became of the workspace's own `.git`. No command may be running. */
export function diffWorkspace(
  { view }: Workspace,
  snapshot: Snapshot,
  { maxBytes = defaultMaxBytes, include = [], signal }: DiffOptions = {},
): Promise<Diff> {
  const take = async (bare: Repository, base: string) => {
    await makeReadable(view.written);
    const omitted = await revertHugeSettings(view.written, snapshot);
    const repository = bare.over(view);
    const stat = (path: RawPath): Stats | undefined => statOf(pathIn(view.written, path));
    const edited = await dropDeleted(repository, stat);
    const isEdited = new Set(edited);
    const forced = include.map(toRaw).filter((path) => stat(path)?.isFile() && !isEdited.has(path));
    const added = new Set([...(await untracked(repository, ['--exclude-standard'])), ...forced]);

    // Edits come first and small files before large, so that a fix is not lost to a log or a build beside it.
    const bySize = (paths: Iterable<RawPath>): Diff['omitted'] =>
      [...paths].map((path) => ({ path, bytes: stat(path)?.size ?? 0 })).sort((a, b) => a.bytes - b.bytes);
    const kept: RawPath[] = [];
    const crowded = crowdsAmong(bySize(added), snapshot);
    for (const { path, bytes } of crowded) {
      added.delete(path);
      omitted.push({ path: fromRaw(path), bytes });
    }
    let room = maxBytes;
    for (const { path, bytes } of [...bySize(edited), ...bySize(added)]) {
      if (bytes > room || path.length > longestPath) {
        omitted.push({ path: fromRaw(path), bytes });
      } else {
        kept.push(path);
        room -= bytes + path.length;
      }
    }
    await stage(repository, kept);
    const patch = await bare.run(['diff-index', '--cached', '--patch', '--binary', '-M', base]);
    return { patch, omitted };
  };
  return withPrivateRepository(snapshot, take, signal);
}

/**
 * The new files to do without, where there are too many to grade quickly. They go by whole groups, the
 * largest first, so that a fix is not lost among them: a new folder, or a folder's files of one type.
 */
function crowdsAmong(added: Diff['omitted'], snapshot: Snapshot): Diff['omitted'] {
  if (added.length <= mostNewFiles) return [];
  const outermostNew = new Map<RawPath, RawPath | undefined>();
  const newFolderOf = (folder: RawPath): RawPath | undefined => {
    if (!outermostNew.has(folder)) {
      const isOld = folder === '.' || statOf(pathIn(snapshot.dir, folder));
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

/** git reads these files whole, wherever it meets them, and dies of a huge one. Each goes back to how the snapshot has it. */
async function revertHugeSettings(dir: string, snapshot: Snapshot): Promise<Diff['omitted']> {
  const test = `-type f ( -name .gitignore -o -name .gitattributes ) -size +${largestSettings}c -print0`;
  const options = { cwd: dir, encoding: 'latin1', stderr: 'ignore', reject: false } as const;
  const { stdout = '' } = await execa('find', ['.', ...test.split(' ')], options);
  const reverted: Diff['omitted'] = [];
  for (const path of stdout.split('\0').flatMap((found) => found.slice(2) || [])) {
    const [own, original] = [pathIn(dir, path), pathIn(snapshot.dir, path)];
    const [bytes, before] = [statOf(own)?.size, statOf(original)];
    if (bytes === undefined || bytes === before?.size) continue;
    await rm(own);
    if (before?.isFile()) await copyFile(original, own);
    reverted.push({ path: fromRaw(path), bytes });
  }
  return reverted;
}

/** Takes deleted files out of the index, and returns the tracked files that may have been edited. */
async function dropDeleted(
  repository: Repository,
  stat: (path: RawPath) => Stats | undefined,
): Promise<RawPath[]> {
  const records = await repository.records(['diff-files', '--name-status', '-z', '--ignore-submodules=all']);
  const deleted: RawPath[] = [];
  const edited: RawPath[] = [];
  for (let at = 0; at < records.length; at += 2) {
    const path = records[at + 1] ?? '';
    (records[at] === 'D' || stat(path)?.isDirectory() ? deleted : edited).push(path);
  }
  await unstage(repository, deleted);
  return edited;
}

/** git fails on a file that it may not read, and waits for ever on a named pipe called .gitignore. */
async function makeReadable(dir: string): Promise<void> {
  const closed = '( -type d ! -perm -700 -o -type f ! -perm -400 ) -exec chmod u+rwX {} ;';
  const special = '( -type p -o -type s ) -exec rm -f {} +';
  await execa('find', [dir, ...`${closed} -o ${special}`.split(' ')], { stdio: 'ignore', reject: false });
}

function statOf(path: Buffer): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
