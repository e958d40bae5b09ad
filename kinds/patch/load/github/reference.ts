/** An issue or a pull request: GitHub numbers both in one series. */
export interface Reference {
  owner: string;
  repo: string;
  number: number;
}

const repository = String.raw`([A-Za-z0-9][\w-]{0,38})/([\w.-]{1,100})`;
const written = new RegExp(String.raw`^(?:https?://[^/]+/)?${repository}(?:#|/pull/)(\d{1,9})(?:[/?#].*)?$`);
const mentioned = new RegExp(
  String.raw`(?:https?://[^/\s]+/${repository}/(?:issues|pull)/|(?<![\w&/])(?:${repository})?#|\bGH-)(\d{1,9})\b`,
  'gi',
);
const closingWord = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[:\s]+\[?$/i;

export const referenceHelp = "expected OWNER/REPO#NUMBER, or the pull request's URL";

export function parseReference(text: string): Reference | undefined {
  const [, owner, repo, number] = written.exec(text.trim()) ?? [];
  return owner && repo && !/^\.+$/.test(repo) ? { owner, repo, number: Number(number) } : undefined;
}

export function referenceName({ owner, repo, number }: Reference): string {
  return `${owner}/${repo}#${number}`;
}

export function isSame(a: Reference, b: Reference): boolean {
  return referenceName(a).toLowerCase() === referenceName(b).toLowerCase();
}

/**
 * Templates leave their instructions, example references included, in HTML comments. As Markdown has it,
 * code holds no comment, and one that never ends is a comment only at the start of a line.
 */
export function withoutComments(markdown: string): string {
  return markdown.replace(/(```.*?```|~~~.*?~~~|`[^`\n]*`)|<!--.*?-->|(?:^|\n) {0,3}<!--(?!.*-->).*/gs, '$1');
}

/** What a text refers to on its own host, and whether with one of GitHub's closing keywords. */
export function mentionsIn(
  markdown: string,
  home: Reference,
  host: string,
): (Reference & { closes: boolean })[] {
  const prose = withoutComments(markdown).replace(/```.*?```|`[^`\n]*`/gs, '');
  const isHere = ([text]: RegExpMatchArray) =>
    (/^https?:\/\/(?:www\.)?([^/]+)/.exec(text.toLowerCase())?.[1] ?? host) === host;
  return [...prose.matchAll(mentioned)].filter(isHere).map((match) => ({
    owner: match[1] ?? match[3] ?? home.owner,
    repo: match[2] ?? match[4] ?? home.repo,
    number: Number(match[5]),
    closes: closingWord.test(prose.slice(Math.max(0, match.index - 20), match.index)),
  }));
}
