/** Finds the code that each case starts from. */
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { GitError } from '../../../adapters/git/git.js';
import { openSnapshot } from '../../../adapters/git/snapshot.js';
import { isRepository, isUrl, resolveCommits, sourceGit, withCommit } from '../../../adapters/git/source.js';
import { storeAdjustedCommit, storeFolder } from '../../../adapters/git/store-snapshot.js';
import { SubmoduleFault } from '../../../adapters/git/submodules.js';
import type { LoadContext } from '../../../adapters/suite-files/case-reader.js';
import { groupBy } from '../../../domain/report/group.js';
import { didYouMean, nearest } from '../../../domain/suite/suggest.js';
import type { PatchCase } from '../schema/case.js';
import type { Repository } from '../schema/settings.js';
import type { Draft } from './draft.js';

export interface Base extends Pick<PatchCase, 'snapshot' | 'source' | 'origin'> {
  /** Reads a file of the base, if there is such a file. Absent where that would take a download. */
  read?(path: string): Promise<string | undefined>;
}

interface Source {
  /** An absolute path or a URL. */
  place: string;
  blame(message: string, fix?: string): void;
}

const fullHash = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;

export function repositoryOf({ written }: Draft, { suite }: LoadContext): Repository | undefined {
  return Object.entries(suite.repos ?? {}).find(
    ([name]) => name.toLowerCase() === written.repo.toLowerCase(),
  )?.[1];
}

/** Leaves out the cases that have no base, having recorded why. `answers` are files that no snapshot may hold. */
export async function findBases(
  drafts: Draft[],
  answers: string[],
  context: LoadContext,
): Promise<Map<Draft, Base>> {
  const sourced = await Promise.all(
    drafts.map(async (draft) => ({ draft, source: await sourceOf(draft, context) })),
  );
  const bases = new Map<Draft, Base>();
  for (const [place, group] of groupBy(sourced, ({ source }) => source.place)) {
    const members = group.map(({ draft }) => draft);
    const blame: Source['blame'] = (...problem) => group[0]?.source.blame(...problem);
    const found =
      isUrl(place) || isRepository(place)
        ? await commitsIn({ place, blame }, members, answers, context)
        : await plainFolder({ place, blame }, members, answers, context);
    for (const [draft, base] of found) bases.set(draft, base);
  }
  return bases;
}

async function sourceOf(draft: Draft, context: LoadContext): Promise<Source> {
  const { entry, written } = draft;
  const { suite, suiteEntry } = context;
  const source = repositoryOf(draft, context)?.source;
  if (source !== undefined) {
    const place = isUrl(source) ? source : suiteEntry.resolve(source);
    return {
      place,
      blame: (...problem) => suiteEntry.problem(['repos', written.repo, 'source'], ...problem),
    };
  }
  const blame: Source['blame'] = (...problem) => entry.problem(['repo'], ...problem);
  if (isUrl(written.repo)) return { place: written.repo, blame };
  const folder = entry.resolve(written.repo);
  const isName = /^\w[\w.-]*\/[\w.-]+$/.test(written.repo) && written.base !== undefined;
  if (!isName || (await isFolder(folder))) return { place: folder, blame };
  const names = Object.keys(suite.repos ?? {});
  if (!repositoryOf(draft, context) && nearest(written.repo, names)) {
    context.caveat(
      `${written.repo} is not under repos, so it comes from GitHub. ${didYouMean(written.repo, names)}`,
    );
  }
  return { place: `https://github.com/${written.repo}.git`, blame };
}

async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

async function plainFolder(
  { place, blame }: Source,
  drafts: Draft[],
  answers: string[],
  { services }: LoadContext,
): Promise<[Draft, Base][]> {
  if (!(await isFolder(place))) {
    blame(`${place} is not a folder`, 'Give a git path or URL, a plain folder, or owner/name with a base.');
    return [];
  }
  const snapshot = await storeFolder(place, services, answers);
  const read = (path: string) => readFile(join(place, path), 'utf8').catch(() => undefined);
  return drafts.flatMap((draft) => {
    if (draft.written.base === undefined)
      return [[draft, { snapshot, read, origin: { repository: place, commit: null } }]];
    draft.entry.problem(
      baseField(draft),
      `${place} is not a git repository`,
      'A plain folder takes no base.',
    );
    return [];
  });
}

async function commitsIn(
  source: Source,
  drafts: Draft[],
  answers: string[],
  context: LoadContext,
): Promise<[Draft, Base][]> {
  const { place } = source;
  const { services, mounts } = context;
  if (/^https?:\/\/[^/]*@/i.test(place)) {
    source.blame(
      'keep credentials out of the URL, which is stored with the run',
      "Use git's credential helper.",
    );
    return [];
  }
  const revisionOf = ({ written }: Draft) => written.base ?? 'HEAD';
  const commits = await resolve(source, drafts.map(revisionOf), services);
  if (!isUrl(place)) mounts.repository(place);
  const adjusted = new Map<string, Promise<string | undefined>>();
  const bases: [Draft, Base][] = [];
  for (const draft of drafts) {
    const commit = commits?.get(revisionOf(draft));
    if (commits && !commit) {
      const fix = 'Fetch it into that repository, or correct the hash.';
      draft.entry.problem(baseField(draft), `${place} has no commit ${revisionOf(draft)}`, fix);
    }
    if (!commit) continue;
    mounts.base(commit);
    // A checkout of a later commit shows the fix and the tests in their own files.
    for (const diff of isUrl(place) ? [] : [draft.reference, draft.hidden, draft.bug]) {
      for (const { path } of diff?.files ?? [])
        mounts.answer(join(place, path), 'which may hold a later version');
    }
    const submodules = draft.written.submodules ?? repositoryOf(draft, context)?.submodules ?? true;
    const key = `${commit} ${submodules}`;
    if (!adjusted.has(key)) {
      adjusted.set(key, storeAdjustedCommit(place, commit, { leaveOut: answers, submodules }, services));
    }
    try {
      const base = baseAt(place, commit, await adjusted.get(key), services);
      bases.push([draft, { ...base, origin: { repository: place, commit } }]);
    } catch (error) {
      if (!(error instanceof SubmoduleFault || error instanceof GitError)) throw error;
      const fix =
        'Run git submodule update --init there, or set submodules: false if the tests do not need it.';
      source.blame(error.message, error instanceof SubmoduleFault ? fix : undefined);
    }
  }
  return bases;
}

function baseAt(
  place: string,
  commit: string,
  snapshot: string | undefined,
  services: LoadContext['services'],
): Base {
  if (isUrl(place)) return snapshot ? { snapshot } : { snapshot: commit, source: place };
  const read = (path: string) =>
    withCommit(place, commit, services, (gitDir) =>
      sourceGit(gitDir, ['cat-file', 'blob', `${commit}:${path}`], services).then(String, () => undefined),
    );
  if (!snapshot) return { snapshot: commit, source: place, read };
  // Only the snapshot has a submodule's files.
  const readStored = async (path: string) =>
    readFile(join((await openSnapshot(snapshot, services)).dir, path), 'utf8').catch(() => undefined);
  return { snapshot, read: async (path) => (await read(path)) ?? readStored(path) };
}

async function resolve(
  { place, blame }: Source,
  revisions: string[],
  { env }: LoadContext['services'],
): Promise<Map<string, string> | undefined> {
  try {
    return await resolveCommits(place, revisions, { env });
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    // A server that is down is no fault of the suite's. The store or a worker may have the commits.
    if (isUrl(place) && revisions.every((revision) => fullHash.test(revision))) {
      return new Map(revisions.map((revision) => [revision, revision]));
    }
    blame(`${place} cannot be read: ${error.message}`);
    return undefined;
  }
}

function baseField({ row }: Draft): string[] {
  return [row?.baseColumn ?? 'base'];
}
