/** Puts each submodule's files in the place of its pinned commit, with none of its history. */
import { existsSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { Fault } from '../../domain/orchestration/faults.js';
import { oneLine } from '../../domain/report/text.js';
import { withScratch } from '../sandbox/scratch.js';
import { type Entry, entriesOf, submoduleMode, unstage } from './entries.js';
import { fromRaw, GitError, type Repository } from './git.js';
import { type GitContext, isRepository, isUrl, lookUp, sourceGit, withCommit } from './source.js';

/** A commit whose tree the repository that is being assembled already holds. */
export interface Superproject {
  /** A path or a URL, and the repository that was read for it. */
  source: string;
  gitDir: string;
  tree: string;
  /** Its own path in the snapshot, with a final slash, unless it is the top. */
  prefix: string;
}

export class SubmoduleFault extends Fault {
  constructor(message: string) {
    super('permanent', message);
  }
}

/** Stages the submodules of a tree that is staged, and theirs in turn. */
export async function stageSubmodules(
  repository: Repository,
  parent: Superproject,
  gitContext: GitContext,
): Promise<void> {
  const links = (await entriesOf(repository, parent.tree)).filter(({ mode }) => mode === submoduleMode);
  if (links.length === 0) return;
  const declared = await declarationsIn(repository, parent.tree);
  for (const link of links) {
    const found = declared.find(({ path }) => path === fromRaw(link.path));
    // git's own recursive clone leaves these empty too.
    if (!found || found.update === 'none') continue;
    const failures: string[] = [];
    const places = await placesOf(found, parent, gitContext);
    for (const place of places) {
      const failure = await stageFrom(place, link, repository, parent.prefix, gitContext);
      if (failure === undefined) break;
      failures.push(failure);
    }
    if (failures.length < places.length) continue;
    const path = fromRaw(parent.prefix + link.path);
    const why = oneLine(failures.at(-1) ?? `its URL, ${found.url}, cannot be used`, 300);
    throw new SubmoduleFault(`The submodule ${path} cannot be fetched at ${link.hash}: ${why}`);
  }
}

/** Says why, if the place cannot give the commit. */
function stageFrom(
  source: string,
  { hash, path }: Entry,
  repository: Repository,
  prefix: string,
  gitContext: GitContext,
): Promise<string | undefined> {
  return withCommit(source, hash, gitContext, async (gitDir) => {
    if (!(await lookUp(gitDir, [hash], gitContext)).has(hash)) return `${source} has no such commit`;
    const tree = (await sourceGit(gitDir, ['rev-parse', `${hash}^{tree}`], gitContext)).toString().trim();
    await withScratch(repository.gitDir, async (scratch) => {
      await packTree(gitDir, tree, join(scratch, 'pack'), gitContext);
      await repository.run(['index-pack', '--stdin'], { inputFile: join(scratch, 'pack') });
    });
    await unstage(repository, [prefix + path]);
    await repository.run(['read-tree', `--prefix=${fromRaw(prefix + path)}/`, tree]);
    await stageSubmodules(repository, { source, gitDir, tree, prefix: `${prefix}${path}/` }, gitContext);
    return undefined;
  }).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    return `${source}: ${error.message}`;
  });
}

export async function packTree(
  gitDir: string,
  tree: string,
  file: string,
  gitContext: GitContext,
): Promise<void> {
  // One version of each file has little to gain from a search for deltas.
  const args = ['pack-objects', '--quiet', '--revs', '--window=0', '--stdout'];
  await sourceGit(gitDir, args, gitContext, { input: `${tree}\n`, outputFile: file });
}

type Declaration = { name: string } & Partial<Record<'path' | 'url' | 'update', string>>;

async function declarationsIn(repository: Repository, tree: string): Promise<Declaration[]> {
  const records = await repository
    .records(['config', '-z', '--list', `--blob=${tree}:.gitmodules`])
    .catch(none([]));
  const byName = new Map<string, Declaration>();
  for (const record of records) {
    const [, name, key = '', value] =
      /^submodule\.(.+)\.(path|url|update)\n(.*)$/.exec(fromRaw(record)) ?? [];
    if (name) byName.set(name, { ...byName.get(name), name, [key]: value?.replace(/\/$/, '') });
  }
  return [...byName.values()];
}

/** Where the commit may be, nearest first: in a local source's own clone of it, and then at its URL. */
async function placesOf(
  { name, path = '', url = '' }: Declaration,
  { source, gitDir }: Superproject,
  gitContext: GitContext,
): Promise<string[]> {
  const ask = async (...args: string[]) =>
    (await sourceGit(gitDir, args, gitContext).catch(none(''))).toString().trim();
  if (isUrl(source)) {
    const place = resolveUrl(url, source);
    // As in git, a repository from elsewhere may not name one on this machine.
    const isLocal = (each: string) => !isUrl(each) || /^file:/i.test(each);
    return isLocal(place) && !isLocal(source) ? [] : [place];
  }
  const modules = await ask('rev-parse', '--path-format=absolute', '--git-common-dir');
  const clones = [join(source, path), join(modules, 'modules', name)].filter(isRepository);
  const origin = await ask('config', 'remote.origin.url');
  const urls = [
    await ask('config', `submodule.${name}.url`),
    resolveUrl(url, origin || source),
    resolveUrl(url, source),
  ];
  const places = urls.filter(Boolean).map((each) => (isUrl(each) ? each : resolve(source, each)));
  return [...new Set([...clones, ...places.filter((each) => isUrl(each) || existsSync(each))])];
}

/** A URL that starts with ./ or ../ is relative to the superproject's own. */
function resolveUrl(url: string, base: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, host = '', path = base] = /^([a-z][a-z0-9+]*:\/\/[^/]*|[^/:]+:)(.*)$/i.exec(base) ?? [];
  return host + posix.join(path, url);
}

function none<T>(value: T): (error: unknown) => T {
  return (error) => {
    if (!(error instanceof GitError)) throw error;
    return value;
  };
}
