/** A suite as it stands in a git ref. */
import { existsSync } from 'node:fs';
import { mkdir, realpath, rm, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join, normalize, relative, resolve } from 'node:path';
import type { GitSource } from '../../domain/campaigns/campaign.js';
import { InputError } from '../../domain/problems.js';

import { isRepository, isUrl, lookUp, sourceGit } from '../git/source.js';
import { withLock } from '../programs/lock.js';
import type { Services } from '../services.js';
import { sha256 } from '../store/keys.js';

/** `file` is a path on this machine, or with `repo` a path inside that. */
export async function gitSourceOf(file: string, ref: string, repo: string | undefined): Promise<GitSource> {
  if (repo !== undefined) {
    if (/^https?:\/\/[^/]*@/i.test(repo)) {
      throw new InputError([
        { field: '--repo', message: "keep credentials out of the URL: use git's credential helper" },
      ]);
    }
    if (isAbsolute(file) || normalize(file).split('/')[0] === '..') {
      throw new InputError(
        `With --repo, name the suite from the top of that repository. ${file} is outside it.`,
      );
    }
    return { repo: isUrl(repo) ? repo : resolve(repo), ref, path: normalize(file) };
  }
  const path = await realpath(file).catch(() => resolve(file));
  let top = (await stat(path).catch(() => undefined))?.isDirectory() ? path : dirname(path);
  for (; !isRepository(top); top = dirname(top)) {
    if (top === dirname(top))
      throw new InputError(`${file} is in no git repository. Name one with --repo, or leave out --ref.`);
  }
  return { repo: top, ref, path: relative(top, path) || '.' };
}

/**
 * Brings a campaign's own clone to the ref, and holds it there while `use` reads it. The clone has the
 * history, since cases may name commits of it, and stays in one place, since mounts are read from it later.
 */
export function withGitSuite<T>(
  { cacheDir, env }: Services,
  campaignId: string,
  { repo, ref, path }: GitSource,
  use: (suiteFile: string, commit: string) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const folder = join(cacheDir, 'campaigns', campaignId, sha256(repo).slice(0, 16));
  const gitDir = join(folder, '.git');
  const git = (...args: string[]) =>
    sourceGit(gitDir, ['-C', folder, '--work-tree=.', ...args], { env, signal });
  const update = async () => {
    await mkdir(folder, { recursive: true });
    if (!existsSync(join(gitDir, 'config'))) await git('init', '--quiet');
    // Left by a git that was killed: the lock that we hold shows that none is running.
    await rm(join(gitDir, 'index.lock'), { force: true });
    const head = ref.startsWith('HEAD') ? ['+HEAD:refs/source/HEAD'] : [];
    const refspecs = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*', ...head];
    await git(
      'fetch',
      '--quiet',
      '--prune',
      '--update-head-ok',
      '--update-shallow',
      '--no-recurse-submodules',
      '--',
      repo,
      ...refspecs,
    );
    const revision = ref.startsWith('HEAD') ? `refs/source/${ref}` : ref;
    const commit = /^-|[\s:]/.test(ref)
      ? undefined
      : (await lookUp(gitDir, [revision], { env, signal })).get(revision);
    if (!commit)
      throw new InputError([
        { field: '--ref', message: `${repo} has no branch, tag or commit named ${ref}` },
      ]);
    await git('checkout', '--quiet', '--force', '--detach', commit);
    await git('clean', '--quiet', '-ffdx');
    if (!existsSync(join(folder, path)))
      throw new InputError(`${ref} of ${repo} has no ${path}. Is it committed?`);
    return commit;
  };
  return withLock(`${folder}.lock`, async () => use(join(folder, path), await update()), signal);
}
