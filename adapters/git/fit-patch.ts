import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { Fault } from '../../domain/orchestration/faults.js';
import { entriesOf, stage, submoduleMode, untracked } from './entries.js';
import { GitError, type Repository, throwIfOutOfRoom } from './git.js';

export interface Fit {
  /** `fuzzy`: some context did not match, and `patch` chose the place. */
  applied: 'clean' | 'fuzzy' | false;
  /** Why it did not apply, or where it needed fuzz. */
  detail: string;
}

/**
 * Applies a patch to the index, whole or not at all. It tries what SWE-bench's harness does, `git apply`
 * and then `patch --fuzz=5`, but never lets `patch` turn around a change that is already there.
 */
export async function fitPatch(
  repository: Repository,
  base: string,
  scratch: string,
  patch: Uint8Array,
): Promise<Fit> {
  const saved = Buffer.from(patch)
    .toString('latin1')
    .replace(/^\xef\xbb\xbf/, '');
  if (/^[ \t\r\n]*$/.test(saved)) return { applied: 'clean', detail: '' };
  // A patch was saved with CRLF if its header lines end in it. The lines of its hunks cannot tell, since the files
  // themselves may use CRLF.
  const text = firstHeader(saved).endsWith('\r') ? saved.replaceAll('\r\n', '\n') : saved;
  const input = Buffer.from(text.endsWith('\n') ? text : `${text}\n`, 'latin1');
  try {
    await repository.run(['apply', '--cached', '--whitespace=nowarn', '-'], { input });
    return { applied: 'clean', detail: '' };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const fit = await withFuzz(repository, base, join(scratch, 'files'), input);
    return fit.applied ? fit : { applied: false, detail: `${error.message}\n${fit.detail}` };
  }
}

function firstHeader(patch: string): string {
  return /^(diff --git |--- )[^\n]*/m.exec(patch)?.[0] ?? '';
}

/** `patch` works on files, so it gets copies of the ones that the headers name. */
async function withFuzz(bare: Repository, base: string, dir: string, input: Buffer): Promise<Fit> {
  await mkdir(dir);
  const repository = bare.over(dir);
  const headers = (input.toString('latin1').match(/^(diff |--- |\+\+\+ |Index: )[^\n]*/gm) ?? [])
    .join('\n')
    .replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  const named = (await entriesOf(repository, base))
    .filter(({ mode, path }) => mode !== submoduleMode && headers.includes(path))
    .map(({ path }) => path);
  await repository.feed(['checkout-index', '-z', '--stdin'], named);

  // A dry run first: `patch` would run an ed script in an editor, or write into .git, where the change would be
  // lost.
  const { all: plan } = await runPatch(dir, input, '--dry-run', '--verbose');
  if (/like an ed script|^checking file (.*\/)?\.git\//im.test(plan)) {
    return { applied: false, detail: 'It is not a diff of the files in the repository' };
  }
  const { failed, all: detail } = await runPatch(dir, input);
  if (failed) return { applied: false, detail };
  await stage(repository, [...named, ...(await untracked(repository))]);
  return { applied: 'fuzzy', detail };
}

async function runPatch(
  cwd: string,
  input: Buffer,
  ...more: string[]
): Promise<{ failed: boolean; all: string }> {
  const flags = ['--batch', '--forward', '--fuzz=5', '-p1', '--no-backup-if-mismatch', '--reject-file=-'];
  const env = { PATH: process.env.PATH, LC_ALL: 'C' };
  const options = { cwd, input, env, extendEnv: false, all: true, reject: false } as const;
  const result = await execa('patch', [...flags, ...more], options);
  if (result.code === 'ENOENT') {
    throw new Fault('permanent', 'A patch does not apply exactly, and fitting it needs the program "patch"');
  }
  if (result.isTerminated)
    throw new Fault('infrastructure', `The program "patch" was ended by ${result.signal}`);
  if (result.failed) throwIfOutOfRoom(result.all);
  return result;
}
