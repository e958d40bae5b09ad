import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import type { RawPath } from '../sandbox/sandbox.js';

export interface RunOptions {
  input?: string | Uint8Array;
  inputFile?: string;
  outputFile?: string;
  /** An exit status besides 0 that is no failure. */
  allowedCode?: number;
}

interface GitOptions extends RunOptions {
  env: Env;
  signal?: AbortSignal;
}

/** git ran and refused. The message is git's own. */
export class GitError extends Error {
  override readonly name = 'GitError';
}

export async function git(
  args: string[],
  { allowedCode, signal, outputFile, ...rest }: GitOptions,
): Promise<Buffer> {
  const result = await execa('git', args, {
    ...rest,
    stdout: outputFile ? { file: outputFile } : 'pipe',
    buffer: { stdout: !outputFile },
    extendEnv: false,
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 2 ** 31,
    cancelSignal: signal,
    reject: false,
  });
  signal?.throwIfAborted();
  if (result.code === 'ENOENT') throw new Fault('permanent', 'git is not installed, or not on PATH');
  // git's own exit codes go up to 129. A higher one is a signal, reported as 128 plus its number.
  if (result.exitCode === undefined || result.exitCode > 129)
    throw new Fault('infrastructure', result.shortMessage ?? 'git was killed');
  if (result.exitCode === 0 || result.exitCode === allowedCode) return Buffer.from(result.stdout ?? []);
  const complaint = new TextDecoder().decode(result.stderr).trim();
  throwIfOutOfRoom(complaint);
  throw new GitError(complaint);
}

/** git and `patch` fail on a full disk as they do on a bad patch, which would be scored and remembered. */
export function throwIfOutOfRoom(output: string): void {
  const line = /^(fatal|error|patch): (?!.*malformed).*: (No space left on device|Disk quota exceeded)$/m;
  const found = line.exec(output);
  if (found) throw new Fault('disk', `The disk is full: ${found[0]}`);
}

export type { RawPath };

export const toRaw = (path: string): RawPath => Buffer.from(path).toString('latin1');
export const fromRaw = (path: RawPath): string => Buffer.from(path, 'latin1').toString();

/** Copies and overlays change a file's inode and owner, so only its size and time say that it changed. */
const config = `[core]
  bare = false
  checkStat = minimal
  trustctime = false
  logAllRefUpdates = false
  protectNTFS = false
[gc]
  auto = 0
[user]
  name = Retrial
  email = retrial@localhost
`;

/** These outrank a project's own .gitattributes, so a file's bytes are always its blob's. */
const attributes = '* -text -filter -ident !eol !working-tree-encoding !diff\n';

/** What running the code leaves behind, in projects that do not ignore it themselves. */
const alwaysIgnored = ['__pycache__/', '*.pyc', '.pytest_cache/', 'node_modules/'];

/** A repository of our own making, which no configuration of the user's or an agent's reaches. */
export class Repository {
  private constructor(
    readonly gitDir: string,
    private readonly workTree?: string,
    private readonly signal?: AbortSignal,
  ) {}

  static at(gitDir: string): Repository {
    return new Repository(gitDir);
  }

  /** `like` is any hash of the objects that it will hold: its length tells their format. */
  static async init(gitDir: string, like = ''): Promise<Repository> {
    await Promise.all(
      ['objects/info', 'objects/pack', 'refs', 'info'].map((dir) =>
        mkdir(join(gitDir, dir), { recursive: true }),
      ),
    );
    const sha256 = '[core]\n  repositoryFormatVersion = 1\n[extensions]\n  objectFormat = sha256\n';
    await Promise.all([
      writeFile(join(gitDir, 'HEAD'), 'ref: refs/heads/main\n'),
      writeFile(join(gitDir, 'config'), like.length === 64 ? config + sha256 : config),
      writeFile(join(gitDir, 'info/attributes'), attributes),
      writeFile(join(gitDir, 'info/exclude'), `${alwaysIgnored.join('\n')}\n`),
    ]);
    return new Repository(gitDir);
  }

  /** The same repository with these files as its work tree. */
  over(workTree: string): Repository {
    return new Repository(this.gitDir, workTree, this.signal);
  }

  /** The same repository, whose commands the signal ends. */
  until(signal: AbortSignal | undefined): Repository {
    return new Repository(this.gitDir, this.workTree, signal);
  }

  run(args: string[], options: RunOptions = {}): Promise<Buffer> {
    const env = {
      PATH: process.env.PATH,
      LC_ALL: 'C',
      GIT_DIR: this.gitDir,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ATTR_NOSYSTEM: '1',
      GIT_AUTHOR_DATE: '2000-01-01T00:00:00Z',
      GIT_COMMITTER_DATE: '2000-01-01T00:00:00Z',
    };
    const location = ['-C', this.workTree ?? this.gitDir, '--work-tree=.'];
    return git([...location, ...args], { ...options, env, signal: this.signal });
  }

  async line(args: string[]): Promise<string> {
    return (await this.run(args)).toString().trim();
  }

  /** For commands that print records ending in NUL. */
  async records(args: string[]): Promise<RawPath[]> {
    return (await this.run(args)).toString('latin1').split('\0').slice(0, -1);
  }

  /** For commands that read such records. With none, there is nothing to run. */
  async feed(args: string[], records: RawPath[]): Promise<void> {
    if (records.length > 0) await this.run(args, { input: Buffer.from(`${records.join('\0')}\0`, 'latin1') });
  }
}
