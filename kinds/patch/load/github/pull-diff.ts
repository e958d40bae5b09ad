/** Diffs are Latin-1 strings here: one character a byte, whatever the encoding of the files. */
import { createPatch } from 'diff';
import type { Octokit } from 'octokit';
import { hasStatus } from '../../../../adapters/github/client.js';
import { InputError } from '../../../../domain/problems.js';
import { type Reference, referenceName } from './reference.js';

export interface Change extends Reference {
  base: string;
  head: string;
  changedFiles: number;
}

type ListedFile = Awaited<ReturnType<Octokit['rest']['pulls']['listFiles']>>['data'][number];

const mostListedFiles = 3000;
const unparsed = { parseSuccessResponseBody: false };
const binaryMark = /^Binary files .* differ$/m;

async function bytesOf({ data }: { data: unknown }): Promise<string> {
  return Buffer.from(await new Response(data as ReadableStream).arrayBuffer()).toString('latin1');
}

/** GitHub's diffs name binary files without their content, which no tool can apply. They are left out. */
export async function pullDiff(
  github: Octokit,
  change: Change,
): Promise<{ diff: Buffer; binaryFiles: number }> {
  const sections = await wholeDiff(github, change).catch((error: unknown) => {
    if (!hasStatus(error, 406, 422)) throw error;
    return diffByFile(github, change);
  });
  const text = sections.filter((section) => !binaryMark.test(section));
  return { diff: Buffer.from(text.join(''), 'latin1'), binaryFiles: sections.length - text.length };
}

/** Refused past 300 files or 20,000 lines. */
async function wholeDiff(github: Octokit, { owner, repo, number }: Change): Promise<string[]> {
  const request = { owner, repo, pull_number: number, mediaType: { format: 'diff' }, request: unparsed };
  return (await bytesOf(await github.rest.pulls.get(request))).split(/(?<=\n)(?=diff --git )/);
}

async function diffByFile(github: Octokit, change: Change): Promise<string[]> {
  const { owner, repo, number, changedFiles } = change;
  if (changedFiles > mostListedFiles) {
    const message = `${referenceName(change)} changes ${changedFiles} files, and GitHub lists at most ${mostListedFiles}`;
    throw new InputError([
      { message, fix: `Write its case by hand, with: git diff ${change.base} ${change.head}` },
    ]);
  }
  const files = await github.paginate(github.rest.pulls.listFiles, {
    owner,
    repo,
    pull_number: number,
    per_page: 100,
  });
  const sections: string[] = [];
  for (const file of files) sections.push(sectionOf(file, await hunksOf(github, change, file)));
  return sections;
}

/** The listing has no patch for a large file, which is then compared here. Undefined for a binary one. */
async function hunksOf(github: Octokit, change: Change, file: ListedFile): Promise<string | undefined> {
  if (file.patch) return Buffer.from(`${file.patch}\n`).toString('latin1');
  const contentAt = async (ref: string, path: string) => {
    const request = { owner: change.owner, repo: change.repo, path, ref, mediaType: { format: 'raw' } };
    return bytesOf(await github.rest.repos.getContent({ ...request, request: unparsed }));
  };
  if (file.status === 'renamed' && file.changes === 0) return '';
  const before = isNew(file) ? '' : await contentAt(change.base, file.previous_filename ?? file.filename);
  const after = file.status === 'removed' ? '' : await contentAt(change.head, file.filename);
  if (before.includes('\0') || after.includes('\0')) return undefined;
  return /^@@ .*/ms.exec(createPatch('file', before, after, undefined, undefined, { context: 3 }))?.[0] ?? '';
}

function isNew({ status }: ListedFile): boolean {
  return status === 'added' || status === 'copied';
}

/** A path as git writes it in a diff. */
function quoted(path: string): string {
  const bytes = Buffer.from(path).toString('latin1');
  const escaped = bytes.replace(
    /[^ !#-[\]-~]/g,
    (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
  return escaped === path ? path : `"${escaped}"`;
}

function sectionOf(file: ListedFile, hunks: string | undefined): string {
  const { filename: path, status } = file;
  const oldPath = (status === 'renamed' && file.previous_filename) || path;
  const [a, b] = [quoted(`a/${oldPath}`), quoted(`b/${path}`)];
  const lines = [`diff --git ${a} ${b}`];
  if (isNew(file)) lines.push('new file mode 100644');
  if (status === 'removed') lines.push('deleted file mode 100644');
  if (status === 'renamed') lines.push(`rename from ${quoted(oldPath)}`, `rename to ${quoted(path)}`);
  if (hunks === undefined) lines.push(`Binary files ${a} and ${b} differ`);
  if (hunks)
    lines.push(`--- ${isNew(file) ? '/dev/null' : a}`, `+++ ${status === 'removed' ? '/dev/null' : b}`);
  // Only its mode changed, and the listing does not say how.
  return lines.length === 1 ? '' : `${lines.join('\n')}\n${hunks ?? ''}`;
}
