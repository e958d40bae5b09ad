import type { Octokit } from 'octokit';
import { explained, openGitHub, tokenOf } from '../../../../adapters/github/client.js';
import type { Env } from '../../../../domain/env.js';
import { InputError } from '../../../../domain/problems.js';
import { linesOf, parseDiff } from '../../schema/diff.js';
import { isProse, isTestFile } from '../../schema/file-roles.js';
import type { ImportedPull } from './imported-pull.js';
import { type Issue, linkedIssues, readIssues } from './linked-issues.js';
import { pullDiff } from './pull-diff.js';
import { isSame, mentionsIn, type Reference, referenceName } from './reference.js';

/** The sizes of Kubernetes' own bot, by changed lines. */
const sizes = [
  [10, 'XS'],
  [30, 'S'],
  [100, 'M'],
  [500, 'L'],
  [1000, 'XL'],
] as const;

/** Shorter lines, such as `return nil`, are in any program. */
const shortestTelling = 20;

const squeezed = (text: string) => text.replace(/\s+/g, '');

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
  github: Octokit,
  pull: Reference,
  options: PullOptions,
): Promise<ImportedPull | undefined> {
  const { owner, repo, number } = pull;
  const { data } = await github.rest.pulls.get({ owner, repo, pull_number: number });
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
  const comparison = await github.rest.repos.compareCommitsWithBasehead({
    owner,
    repo,
    basehead,
    per_page: 1,
  });
  const base = comparison.data.merge_base_commit.sha;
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

async function namedIssue(github: Octokit, issue: Reference): Promise<Issue[]> {
  const found = await readIssues(github, [issue]);
  if (found.length === 0) throw new InputError(`${referenceName(issue)} is not an issue, or cannot be read`);
  return found;
}

/** The ways in which an issue tells the fix, so that a pass would say little. */
function giveaways(issue: string, diff: string, pull: Reference, host: string): string[] {
  const files = parseDiff(diff).filter(({ path }) => !isTestFile(path) && !isProse(path));
  const old = files.flatMap(({ patch }) =>
    patch.hunks.flatMap(({ lines }) => lines.filter((line) => line[0] !== '+')),
  );
  const [before, said] = [squeezed(old.map((line) => line.slice(1)).join('')), squeezed(issue)];
  const quoted = files
    .flatMap((file) => linesOf(file, '+'))
    .find((line) => {
      const code = squeezed(line);
      return code.length >= shortestTelling && said.includes(code) && !before.includes(code);
    });
  return [
    ...(quoted ? [`it quotes a line that the fix adds: ${quoted.trim()}`] : []),
    ...(/^(?:@@ -\d+(?:,\d+)? \+\d|```diff\b)/m.test(issue) ? ['it holds a diff'] : []),
    ...(mentionsIn(issue, pull, host).some((each) => isSame(each, pull))
      ? ['it links to the pull request']
      : []),
  ];
}

/** A case's `size` and `sig`, from a pull request's labels such as `size/M` and `sig/node`. */
function pullLabels(names: string[], changedLines: number): Record<string, string> {
  const under = (prefix: string) =>
    names.flatMap((name) => new RegExp(`^${prefix}[/:] ?(.+)$`, 'i').exec(name)?.[1] ?? []).sort();
  const size = under('size')[0] ?? sizes.find(([below]) => changedLines < below)?.[1] ?? 'XXL';
  const sig = under('sig').join('+');
  return sig ? { size, sig } : { size };
}
