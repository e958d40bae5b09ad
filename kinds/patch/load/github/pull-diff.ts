/** Diffs are Latin-1 strings here: one character a byte, whatever the encoding of the files. */
import { createPatch } from 'diff';
import { z } from 'zod';
import { type GitHub, hasStatus, repoPath } from '../../../../adapters/github/client.js';
import { InputError } from '../../../../domain/problems.js';
import { type Reference, referenceName } from './reference.js';

export interface Change extends Reference {
  base: string;
  head: string;
  changedFiles: number;
}

const listedFile = z.object({
  filename: z.string(),
  previous_filename: z.string().optional(),
  status: z.string(),
  changes: z.int(),
  patch: z.string().optional(),
});

type ListedFile = z.infer<typeof listedFile>;

const mostListedFiles = 3000;
const binaryMark = /^Binary files .* differ$/m;

/** GitHub's diffs name binary files without their content, which no tool can apply. They are left out. */
export async function pullDiff(
  github: GitHub,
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
async function wholeDiff(github: GitHub, change: Change): Promise<string[]> {
  const request = { path: repoPath(change, 'pulls', change.number), accept: 'application/vnd.github.diff' };
  return (await github.bytes(request)).toString('latin1').split(/(?<=\n)(?=diff --git )/);
}

async function diffByFile(github: GitHub, change: Change): Promise<string[]> {
  const { number, changedFiles } = change;
  if (changedFiles > mostListedFiles) {
    const message = `${referenceName(change)} changes ${changedFiles} files, and GitHub lists at most ${mostListedFiles}`;
    throw new InputError([
      { message, fix: `Write its case by hand, with: git diff ${change.base} ${change.head}` },
    ]);
  }
  const files = await github.list(repoPath(change, 'pulls', number, 'files'), listedFile);
  const sections: string[] = [];
  for (const file of files) sections.push(sectionOf(file, await hunksOf(github, change, file)));
  return sections;
}

/** The listing has no patch for a large file, which is then compared here. Undefined for a binary one. */
async function hunksOf(github: GitHub, change: Change, file: ListedFile): Promise<string | undefined> {
  if (file.patch) return Buffer.from(`${file.patch}\n`).toString('latin1');
  const contentAt = async (ref: string, path: string) => {
    const request = { path: repoPath(change, 'contents', ...path.split('/')), query: { ref } };
    return (await github.bytes({ ...request, accept: 'application/vnd.github.raw' })).toString('latin1');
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
