import { z } from 'zod';
import { explained, type GitHub, openGitHub, repoPath, tokenOf } from '../../../../adapters/github/client.js';
import type { Env } from '../../../../domain/env.js';
import { InputError } from '../../../../domain/problems.js';
import { sizeLabel } from '../../schema/size-label.js';
import { giveaways } from './giveaways.js';
import type { ImportedPull } from './imported-pull.js';
import { type Issue, linkedIssues, readIssues } from './linked-issues.js';
import { pullDiff } from './pull-diff.js';
import { type Reference, referenceName } from './reference.js';

const commit = z.object({ sha: z.string() });

const pullReply = z.object({
  body: z.string().nullable(),
  labels: z.array(z.object({ name: z.string() })),
  base: commit.extend({ repo: z.object({ full_name: z.string(), clone_url: z.string() }) }),
  head: commit,
  changed_files: z.int(),
  additions: z.int(),
  deletions: z.int(),
});

export interface PullOptions {
  env: Env;
  /** The number of the issue to use, in place of those that the pull request links. */
  issue?: number;
  progress?: (text: string) => void;
}

/** Undefined when the pull request links no issue: its own text would tell the agent the fix. */
export async function importPull(pull: Reference, options: PullOptions): Promise<ImportedPull | undefined> {
  options.progress?.(`Importing ${referenceName(pull)}`);
  try {
    return await fetchPull(openGitHub(options.env, options.progress), pull, options);
  } catch (error) {
    throw explained(error, referenceName(pull), options.env);
  }
}

async function fetchPull(
  github: GitHub,
  pull: Reference,
  options: PullOptions,
): Promise<ImportedPull | undefined> {
  const { owner, repo, number } = pull;
  const data = await github.json({ path: repoPath(pull, 'pulls', number) }, pullReply);
  const { full_name, clone_url } = data.base.repo;
  const { host } = new URL(clone_url);
  const { issues, guessed } =
    options.issue === undefined
      ? await linkedIssues(github, pull, {
          description: data.body ?? '',
          host,
          hasToken: tokenOf(options.env) !== undefined,
        })
      : { issues: await namedIssue(github, { owner, repo, number: options.issue }), guessed: false };
  if (issues.length === 0) return undefined;

  // `base.sha` is where the target branch stood, which may be well past where the change forked from it.
  const basehead = `${data.base.sha}...${data.head.sha}`;
  const comparison = { path: repoPath(pull, 'compare', basehead), query: { per_page: 1 } };
  const base = (await github.json(comparison, z.object({ merge_base_commit: commit }))).merge_base_commit.sha;
  const { diff, binaryFiles } = await pullDiff(github, {
    ...pull,
    base,
    head: data.head.sha,
    changedFiles: data.changed_files,
  });
  if (diff.length === 0) throw new InputError(`${referenceName(pull)} changes no text file`);

  const issue = issues.map(({ text }) => text).join('\n\n---\n\n');
  return {
    format: 1,
    repo: clone_url.startsWith('https://github.com/') ? full_name : clone_url,
    base,
    issue,
    issues: issues.map(({ name }) => name),
    diff: diff.toString('base64'),
    labels: pullLabels(
      data.labels.map(({ name }) => name),
      data.additions + data.deletions,
    ),
    warnings: [
      ...(guessed
        ? [`It closes no issue, so the only one that it mentions is used: ${issues[0]?.name}`]
        : []),
      ...(binaryFiles > 0 ? [`Binary files left out of the reference: ${binaryFiles}`] : []),
      ...giveaways(issue, diff.toString(), pull, host).map(
        (how) => `The issue may give the fix away: ${how}`,
      ),
    ],
  };
}

async function namedIssue(github: GitHub, issue: Reference): Promise<Issue[]> {
  const found = await readIssues(github, [issue]);
  if (found.length === 0) throw new InputError(`${referenceName(issue)} is not an issue, or cannot be read`);
  return found;
}

/** A case's `size` and `sig`, from a pull request's labels such as `size/M` and `sig/node`. */
function pullLabels(names: string[], changedLines: number): Record<string, string> {
  const under = (prefix: string) =>
    names.flatMap((name) => new RegExp(`^${prefix}[/:] ?(.+)$`, 'i').exec(name)?.[1] ?? []).sort();
  const size = under('size')[0] ?? sizeLabel(changedLines);
  const sig = under('sig').join('+');
  return sig ? { size, sig } : { size };
}
