/** Refuses a mount through which an agent could read an answer. Hiding the file would leave its copy in git's history. */

import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { isMapping } from '../../domain/suite/field-path.js';
import { podSetting } from '../../domain/suite/sandbox.js';
import { GitError } from '../git/git.js';
import { gitDirOf, isRepository, lookUp, sourceGit } from '../git/source.js';
import { isInside } from '../paths.js';
import { resolveMounts } from '../sandbox/mounts.js';
import type { Entry, FieldPath, LoadContext, MountFacts } from './case-reader.js';
import { shownPath } from './problem-list.js';

interface Mounted {
  entry: Entry;
  field: FieldPath;
  path: string;
}

/** Gathers, while a suite loads, what it shows to agents and what they must not see. */
export class MountCheck implements MountFacts {
  readonly #mounts = new Map<string, Mounted>();
  readonly #answers = new Map<string, string>();
  readonly #repositories = new Set<string>();
  readonly #bases = new Set<string>();

  mount(entry: Entry, field: FieldPath, path: string): void {
    if (!this.#mounts.has(path)) this.#mounts.set(path, { entry, field, path });
  }

  answer(path: string, what: string): void {
    if (!this.#answers.has(path)) this.#answers.set(path, what);
  }

  repository(path: string): void {
    this.#repositories.add(path);
  }

  base(commit: string): void {
    this.#bases.add(commit);
  }

  async report(context: LoadContext): Promise<void> {
    // The report says of such a run that its agents could read everything.
    if (context.suite.sandbox === 'none') return;
    this.#addAgents(context);
    const mounts = [...this.#mounts.values()].filter(({ path }) => existsSync(path));
    if (mounts.length === 0) return;
    const declared = podSetting(context.suite.sandbox)
      ? mounts.filter(({ field }) => field.includes('mounts'))
      : [];
    for (const { entry, field, path } of declared) {
      const message = `sandbox: kubernetes has no mounts, since a pod cannot see ${shownPath(path)} on the worker`;
      entry.problem(field, message, 'Put it in the image, or install it with setup.');
    }
    const answers = [...this.#answers].filter(([path]) => existsSync(path));
    const files = answers.map(([path, what]) => ({ path: realpathSync(path), what }));
    const closed = await this.#closedFolders(files, context);
    for (const { entry, field, path } of mounts) {
      for (const { source } of await resolveMounts([{ source: path }])) {
        const shown =
          files.find((file) => isInside(file.path, source) || isInside(source, file.path)) ??
          closed.find((folder) => folder.shows(source)) ??
          (await this.#cloneIn(source, context));
        if (!shown) continue;
        const message = `${shownPath(path)} would show agents ${shownPath(shown.path)}, ${shown.what}`;
        entry.problem(
          field,
          message,
          'Mount only what the program needs, from a folder that holds no answers.',
        );
        break;
      }
    }
  }

  #addAgents({ suite, suiteEntry }: LoadContext): void {
    for (const [at, { agent, files }] of suite.variants.entries()) {
      if (typeof agent === 'string') continue;
      const [name = '', options] = Object.entries(agent)[0] ?? [];
      const isCommand = 'command' in agent;
      const field = ['variants', at, 'agent', ...(isCommand ? [] : [name])];
      const mounts = isCommand ? agent.mounts : isMapping(options) && options.mounts;
      for (const [index, path] of (Array.isArray(mounts) ? mounts : []).entries()) {
        this.mount(suiteEntry, [...field, 'mounts', index], resolve(suite.folder, path));
      }
      // A file that a command names is shown to it too.
      for (const [index, word] of (isCommand ? agent.command : []).entries()) {
        if (Object.hasOwn(files, word))
          this.mount(suiteEntry, [...field, 'command', index], suiteEntry.resolve(word));
      }
    }
  }

  /** Folders of which no part may be shown. */
  async #closedFolders(
    answers: { path: string }[],
    { suite, services }: LoadContext,
  ): Promise<{ path: string; what: string; shows(mount: string): boolean }[]> {
    const keepers = new Set([...new Set(answers.map(({ path }) => dirname(path)))].flatMap(repositoryAround));
    const histories = await Promise.all(
      [...new Set([...this.#repositories, ...keepers])].map(async (repository) => {
        const args = ['rev-parse', '--path-format=absolute', '--git-common-dir'];
        const path = (await sourceGit(gitDirOf(repository), args, services).catch(unreadable))
          .toString()
          .trim();
        const isSource = this.#repositories.has(repository);
        const what = isSource
          ? "the source repository's later commits"
          : 'a git history that may hold the cases';
        return { path, what, shows: (mount: string) => isInside(path, mount) || isInside(mount, path) };
      }),
    );
    // The sandbox covers the store where a mount holds it, but a mount may also lie within it.
    const own = [services.store.location, services.cacheDir, services.home]
      .filter((path) => existsSync(path) && !isInside(suite.folder, path))
      .map((path) => realpathSync(path))
      .map((path) => ({
        path,
        what: "Retrial's own records",
        shows: (mount: string) => isInside(mount, path),
      }));
    return [...histories.filter(({ path }) => path !== ''), ...own];
  }

  /** Only near the top of a mount, since walking all of a toolchain would slow every load. */
  async #cloneIn(
    mount: string,
    { services }: LoadContext,
  ): Promise<{ path: string; what: string } | undefined> {
    if (this.#bases.size === 0) return undefined;
    const options = {
      cwd: mount,
      dot: true,
      onlyFiles: false,
      followSymbolicLinks: false,
      expandDirectories: false,
    };
    const found = await glob(['{.git,HEAD}', '*/{.git,HEAD}', '*/*/{.git,HEAD}'], options);
    const folders = found.map((path) => dirname(join(mount, path)));
    for (const path of folders.filter((each) => !isInside(each, services.home) && isRepository(each))) {
      const commits = await lookUp(gitDirOf(path), [...this.#bases], services).catch(unreadable);
      if (commits && commits.size > 0) return { path, what: 'a clone of the repository under test' };
    }
    return undefined;
  }
}

function repositoryAround(folder: string): string[] {
  if (existsSync(join(folder, '.git'))) return [folder];
  return folder === dirname(folder) ? [] : repositoryAround(dirname(folder));
}

function unreadable(error: unknown): '' {
  if (!(error instanceof GitError)) throw error;
  return '';
}
