import { statSync } from 'node:fs';
import { InputError } from '../../domain/problems.js';
import type { Services } from '../services.js';
import { GitError } from './git.js';
import { openSnapshot, type Snapshot } from './snapshot.js';
import { isRepository, isUrl, resolveCommits } from './source.js';
import { storeCommit, storeFolder } from './store-snapshot.js';

/** From what a user typed to files on disk: a repository at a revision, HEAD by default, or a plain folder. */
export async function snapshotOf(
  source: string,
  revision: string | undefined,
  services: Services,
): Promise<Snapshot> {
  if (!isUrl(source) && !isRepository(source)) {
    if (!statSync(source, { throwIfNoEntry: false })?.isDirectory())
      throw new InputError(`There is no folder ${source}`);
    if (revision !== undefined)
      throw new InputError(`${source} is not the top of a git repository, so it has no commit ${revision}`);
    return openSnapshot(await storeFolder(source, services), services);
  }
  const wanted = revision ?? 'HEAD';
  const commits = await resolveCommits(source, [wanted], services).catch((error) => {
    throw error instanceof GitError
      ? new InputError(`The repository cannot be read: ${error.message}`)
      : error;
  });
  const commit = commits.get(wanted);
  if (!commit) throw new InputError(`The repository has no commit ${wanted}`);
  await storeCommit(source, commit, services);
  return openSnapshot(commit, services);
}
