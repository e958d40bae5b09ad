import { GitError } from './git.js';
import { type GitContext, gitDirOf, sourceGit } from './source.js';

export interface Commit {
  hash: string;
  parents: string[];
  /** When its author made it, in ISO 8601. */
  date: string;
  message: string;
}

export interface ChangedFile {
  path: string;
  /** Added and removed together. A binary file has none. */
  lines: number;
  isDeleted: boolean;
}

/** Reads the history of a repository on this machine, and never writes to it. */
export class History {
  readonly #gitDir: string;

  constructor(
    folder: string,
    private readonly gitContext: GitContext,
  ) {
    this.#gitDir = gitDirOf(folder);
  }

  /** Newest first, and each commit before its parents. Throws `GitError` for a range that git does not know. */
  async commits(range: string): Promise<Commit[]> {
    const format = ['--no-commit-header', '--encoding=UTF-8', '--format=%H%n%P%n%aI%n%B%x00'];
    const text = await this.#text(['rev-list', '--date-order', ...format, '--end-of-options', range, '--']);
    return text
      .split('\0')
      .slice(0, -1)
      .map((record) => {
        const [hash = '', parents = '', date = '', ...message] = record.trimStart().split('\n');
        return {
          hash,
          parents: parents.split(' ').filter(Boolean),
          date,
          message: message.join('\n').trim(),
        };
      });
  }

  /** A rename counts as a deletion and an addition, so that each path can go to a diff of its own. */
  async changedFiles(base: string, commit: string): Promise<ChangedFile[]> {
    const text = await this.#text([
      'diff-tree',
      '-r',
      '-z',
      '--no-renames',
      '--raw',
      '--numstat',
      base,
      commit,
    ]);
    const deleted = new Set([...text.matchAll(/:\d{6} 000000 \w+ \w+ D\0([^\0]+)/g)].map(([, path]) => path));
    return [...text.matchAll(/(\d+|-)\t(\d+|-)\t([^\0]+)\0/g)].map(([, added, removed, path = '']) => ({
      path,
      lines: Number(added) + Number(removed) || 0,
      isDeleted: deleted.has(path),
    }));
  }

  async diff(base: string, commit: string, paths: string[]): Promise<Buffer> {
    if (paths.length === 0) return Buffer.alloc(0);
    const args = ['diff-tree', '-r', '--patch', '--binary', '--no-renames', base, commit, '--', ...paths];
    return sourceGit(this.#gitDir, ['--literal-pathspecs', ...args], this.gitContext);
  }

  async paths(commit: string): Promise<string[]> {
    const text = await this.#text(['ls-tree', '-r', '-z', '--full-tree', '--name-only', commit]);
    return text.split('\0').slice(0, -1);
  }

  /** Undefined where the commit has no such file. */
  file(commit: string, path: string): Promise<Buffer | undefined> {
    const args = ['cat-file', 'blob', `${commit}:${path}`];
    return sourceGit(this.#gitDir, args, this.gitContext).catch(unlessRefused);
  }

  async isShallow(): Promise<boolean> {
    return (await this.#text(['rev-parse', '--is-shallow-repository'])).trim() === 'true';
  }

  /** The URL of the `upstream` remote, where a fork's issues are, or else of `origin`. */
  async remoteUrl(): Promise<string | undefined> {
    const urlOf = (name: string) => this.#text(['config', `remote.${name}.url`]).catch(unlessRefused);
    return ((await urlOf('upstream')) ?? (await urlOf('origin')))?.trim();
  }

  async #text(args: string[]): Promise<string> {
    return (await sourceGit(this.#gitDir, args, this.gitContext)).toString();
  }
}

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof GitError)) throw error;
  return undefined;
}
