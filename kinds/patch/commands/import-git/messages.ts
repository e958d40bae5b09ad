/** What commit messages say, as GitHub, GitLab, Gitea, Bitbucket and Azure DevOps write them. */
import type { Commit } from '../../../../adapters/git/history.js';

const mergeLine = /^(?:Merge pull request|Merged in|Merged PR|Auto merge of|Pull request #)\b/;
const mergeRequestLine = /^See merge request \S*!\d+$/m;
const trailer = /^(?:[\w-]+-(?:by|on|id)|See merge request|\(cherry picked from)[: ].*$/gim;
/** A number or a link leads an agent with a network to the fix, and tells one without nothing. */
const pointer =
  /[ \t]*\((?:(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|pr|issue) ?#?|#)\d+\)|(?:\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|see):? )?(?:\B#\d+\b|https?:\/\/\S+\/(?:issues|pull|commit|merge_requests)\/\S+)/gi;

export function subjectOf({ message }: Pick<Commit, 'message'>): string {
  return message.split('\n', 1)[0] ?? '';
}

export function isPullMerge({ parents, message }: Commit): boolean {
  const isNamed =
    mergeLine.test(message) || mergeRequestLine.test(message) || /\(#\d+\)$/.test(subjectOf({ message }));
  return parents.length === 2 && isNamed;
}

/** Of the pull request that the commit merges, or that was squashed into it. */
export function pullNumberOf(commit: Commit): number | undefined {
  const [, merged, squashed] = /^Merge pull request #(\d+)|\(#(\d+)\)$/.exec(subjectOf(commit)) ?? [];
  return Number(merged ?? squashed) || undefined;
}

/** The commits' messages as one text, with each paragraph once, and nothing that a host or a tool added. */
export function messageOf(commits: Commit[]): string {
  const paragraphs = commits.flatMap(({ message, parents }) => {
    const own =
      parents.length > 1 ? message.replace(/^(?:Merged PR \d+: |Merged? .*|Auto merge of .*)/, '') : message;
    const text = own.replaceAll('\r', '').replace(trailer, '').replace(pointer, '');
    return text.split(/\n\s*\n/).map((paragraph) => paragraph.trimEnd());
  });
  return [...new Set(paragraphs.filter((paragraph) => /\p{L}/u.test(paragraph)))].join('\n\n').trim();
}
