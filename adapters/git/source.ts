import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Env } from '../../domain/env.js';
import { withScratch } from '../sandbox/scratch.js';
import { GitError, git, Repository, type RunOptions } from './git.js';

const fullHash = /^([0-9a-f]{40}|[0-9a-f]{64})$/i;

/**
 * What cannot be looked up as a revision: options, `:/text` searches and reflog entries. One of these would make
 * git abort the look-up of all the others.
 */
const notARevision = /^$|^-|[\s\0:]|@\{/;

/**
 * Variables that git sets inside its hooks. Inherited, they would make every git command here act on the user's
 * own repository.
 */
const redirecting =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES)$/;

export interface GitContext {
  env: Env;
  signal?: AbortSignal;
}

/** A URL, or scp's `user@host:path`. */
export function isUrl(source: string): boolean {
  return /^([a-z][a-z0-9+]*:\/\/|\w[\w.-]*@\w[\w.-]*:)/i.test(source);
}

/** Whether this very folder is a repository, bare or not. A folder inside one is a plain folder. */
export function isRepository(folder: string): boolean {
  const has = (name: string): boolean => existsSync(join(folder, name));
  return has('.git') || (has('HEAD') && has('objects'));
}

/** Reads a source with the user's own configuration, which holds their credentials and proxies. */
export function sourceGit(
  gitDir: string,
  args: string[],
  { env, signal }: GitContext,
  streams: RunOptions = {},
): Promise<Buffer> {
  const own = Object.entries({ PATH: process.env.PATH, ...env }).filter(([name]) => !redirecting.test(name));
  const quiet = { GIT_TERMINAL_PROMPT: '0', GIT_NO_REPLACE_OBJECTS: '1', LC_ALL: 'C' };
  const settings = ['core.hooksPath=/dev/null', 'http.lowSpeedLimit=1', 'http.lowSpeedTime=120'];
  return git([`--git-dir=${gitDir}`, ...settings.flatMap((setting) => ['-c', setting]), ...args], {
    env: { ...Object.fromEntries(own), ...quiet },
    ...streams,
    signal,
  });
}

/**
 * The full hash of each hash, short hash, tag or branch that the source has. Others are left out.
 * Throws `GitError` when the source itself cannot be read.
 */
export async function resolveCommits(
  source: string,
  revisions: string[],
  gitContext: GitContext,
): Promise<Map<string, string>> {
  const wanted = [...new Set(revisions)].filter((revision) => !notARevision.test(revision));
  if (!isUrl(source)) return lookUp(gitDirOf(source), wanted, gitContext);
  // After a filtered fetch, git asks the remote for any missing object, so this also finds a commit that no branch
  // or tag leads to.
  return withFetched(source, wanted, ['--filter=tree:0'], gitContext, (gitDir) =>
    lookUp(gitDir, wanted, gitContext),
  );
}

/** Calls `use` with a repository that holds the commit, if the source has it. */
export function withCommit<T>(
  source: string,
  commit: string,
  gitContext: GitContext,
  use: (gitDir: string) => Promise<T>,
): Promise<T> {
  return isUrl(source) ? withFetched(source, [commit], [], gitContext, use) : use(gitDirOf(source));
}

/**
 * The commit that last changed any of these files, up to and including `commit`, or else the first commit. It is the
 * earliest one whose copies of the files are the same as `commit`'s.
 */
export async function lastChangeOf(
  source: string,
  commit: string,
  globs: string[],
  gitContext: GitContext,
): Promise<string> {
  const find = async (gitDir: string) => {
    const first = async (...args: string[]) =>
      (await sourceGit(gitDir, ['rev-list', '--max-count=1', ...args], gitContext)).toString().trim();
    const changed = globs.length > 0 && (await first(commit, '--', ...globs.map((glob) => `:(glob)${glob}`)));
    return changed || first('--max-parents=0', '--first-parent', commit, '--');
  };
  if (!isUrl(source)) return find(gitDirOf(source));
  // The history's trees show what each commit changed, so no file's content is fetched.
  return withScratch(tmpdir(), async (scratch) => {
    const { gitDir } = await Repository.init(join(scratch, 'git'), commit);
    const flags = ['--quiet', '--no-tags', '--no-auto-gc', '--no-recurse-submodules', '--filter=blob:none'];
    const fetched = await sourceGit(gitDir, ['fetch', ...flags, '--', source, commit], gitContext).catch(
      unlessRefused,
    );
    return fetched ? find(gitDir) : commit;
  });
}

export async function lookUp(
  gitDir: string,
  revisions: string[],
  gitContext: GitContext,
): Promise<Map<string, string>> {
  const input = revisions.map((revision) => `${revision}^{commit}\n`).join('');
  const output = await sourceGit(gitDir, ['cat-file', '--batch-check=%(objectname)'], gitContext, { input });
  const lines = output.toString().split('\n');
  const pairs = revisions.map((revision, index) => [revision, lines[index] ?? ''] as const);
  return new Map(pairs.filter(([, line]) => fullHash.test(line)));
}

export function gitDirOf(folder: string): string {
  return existsSync(join(folder, '.git')) ? resolve(folder, '.git') : resolve(folder);
}

/** Asks for just the commits where that can work, and for all history where it cannot. */
function withFetched<T>(
  url: string,
  revisions: string[],
  filter: string[],
  gitContext: GitContext,
  use: (gitDir: string) => Promise<T>,
): Promise<T> {
  return withScratch(tmpdir(), async (scratch) => {
    const gitDir = join(scratch, 'git');
    const fetch = (refspecs: string[], ...options: string[]): Promise<Buffer> => {
      const flags = ['--quiet', '--no-tags', '--no-auto-gc', '--no-recurse-submodules', '--update-head-ok'];
      const args = ['fetch', ...flags, ...filter, ...options, '--stdin', '--', url];
      return sourceGit(gitDir, args, gitContext, {
        input: refspecs.map((refspec) => `${refspec}\n`).join(''),
      });
    };
    const tryFetch = (hashes: string[]): Promise<unknown> => fetch(hashes, '--depth=1').catch(unlessRefused);
    await Repository.init(gitDir);
    const hashes = revisions.filter((revision) => fullHash.test(revision));
    if (hashes.length === revisions.length && (await tryFetch(hashes))) return use(gitDir);

    await rm(gitDir, { recursive: true });
    await Repository.init(gitDir);
    const head = revisions.some((revision) => revision.startsWith('HEAD')) ? ['+HEAD:refs/remote-head'] : [];
    await fetch(['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*', ...head]);
    await writeFile(join(gitDir, 'HEAD'), 'ref: refs/remote-head\n');
    return use(gitDir);
  });
}

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
  return undefined;
}
