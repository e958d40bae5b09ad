import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Document } from 'yaml';
import type { Env } from '../../../domain/env.js';
import { InputError, type Problem } from '../../../domain/problems.js';
import { importPull } from '../load/github/import-pull.js';
import type { ImportedPull } from '../load/github/imported-pull.js';
import { parseReference, type Reference, referenceHelp, referenceName } from '../load/github/reference.js';

export interface ImportGitHubOptions {
  /** Gets a folder for each case. `cases` by default. */
  out?: string;
  /** The number of the issue to use, for one pull request that links none or the wrong one. */
  issue?: number;
  progress?: (text: string) => void;
  env?: Env;
}

export interface GitHubImport {
  /** `kept`: the case was already there, and may have been edited, so it was left alone. */
  cases: { id: string; file: string; kept: boolean; warnings: string[] }[];
  /** The pull requests that cannot be cases. They do not stop the others. */
  problems: Problem[];
}

/** Writes a patch case for each pull request, given as OWNER/REPO#NUMBER or by its URL. */
export async function importGitHub(
  pulls: string[],
  options: ImportGitHubOptions = {},
): Promise<GitHubImport> {
  const result: GitHubImport = { cases: [], problems: [] };
  for (const pull of parseAll(pulls, options)) {
    try {
      result.cases.push(await importCase(pull, options));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      result.problems.push(...error.problems);
    }
  }
  return result;
}

function parseAll(pulls: string[], { issue }: ImportGitHubOptions): Reference[] {
  const problems = pulls
    .filter((text) => !parseReference(text))
    .map((field) => ({ field, message: referenceHelp }));
  if (issue !== undefined && pulls.length > 1)
    problems.push({ field: '--issue', message: 'goes with one pull request' });
  if (problems.length > 0) throw new InputError(problems);
  return pulls.flatMap((text) => parseReference(text) ?? []);
}

async function importCase(
  pull: Reference,
  options: ImportGitHubOptions,
): Promise<GitHubImport['cases'][number]> {
  const { out = 'cases', env = process.env, issue, progress } = options;
  const id = `${pull.owner}__${pull.repo}-${pull.number}`.toLowerCase();
  const file = join(out, id, 'case.yaml');
  if (existsSync(file)) return { id, file, kept: true, warnings: [] };
  const imported = await importPull(pull, { env, issue, progress });
  if (!imported) {
    const message = `${referenceName(pull)} links no issue, and its own text would give the fix away`;
    throw new InputError([{ message, fix: 'Import it alone, with --issue NUMBER' }]);
  }
  await mkdir(join(out, id), { recursive: true });
  await writeFile(join(out, id, 'fix.diff'), imported.diff, 'base64');
  // Last, since a case that has this file counts as whole.
  await writeFile(file, caseText(id, pull, imported));
  return { id, file, kept: false, warnings: imported.warnings };
}

function caseText(
  id: string,
  pull: Reference,
  { labels, repo, base, issue, issues, warnings }: ImportedPull,
): string {
  const document = new Document({ id, labels, repo, base, issue: `${issue}\n`, reference: './fix.diff' });
  const notes = [`From ${referenceName(pull)}, with the text of ${issues.join(' and ')}`, ...warnings];
  document.commentBefore = notes.map((note) => ` ${note.replace(/\s+/g, ' ')}`).join('\n');
  return document.toString({ lineWidth: 0 });
}
