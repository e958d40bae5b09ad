import { z } from 'zod';
import { type GitHub, hasStatus, repoPath } from '../../../../adapters/github/client.js';
import { isSame, mentionsIn, type Reference, referenceName, withoutComments } from './reference.js';

export interface Issue {
  name: string;
  text: string;
}

/** Each costs a request, and a description with more is not about one bug. */
const mostMentions = 10;

const sidebarLinks = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) { closingIssuesReferences(first: ${mostMentions}) { nodes { number repository { name owner { login } } } } }
  }
}`;

const linkedIssue = z.object({
  number: z.int(),
  repository: z.object({ name: z.string(), owner: z.object({ login: z.string() }) }),
});

const sidebarReply = z.object({
  repository: z.object({
    pullRequest: z.object({ closingIssuesReferences: z.object({ nodes: z.array(linkedIssue.nullable()) }) }),
  }),
});

const issueReply = z.object({
  title: z.string(),
  body: z.string().nullish(),
  pull_request: z.object({}).nullish(),
});

/** The issues that a pull request closes or, failing that, the only one that it mentions. */
export async function linkedIssues(
  github: GitHub,
  pull: Reference,
  { description, host, hasToken }: { description: string; host: string; hasToken: boolean },
): Promise<{ issues: Issue[]; guessed: boolean }> {
  const mentions = mentionsIn(description, pull, host);
  let issues = await readIssues(
    github,
    mentions.filter(({ closes }) => closes),
  );
  // Links made by hand are only in the GraphQL API, which answers nobody without a token.
  if (issues.length === 0 && hasToken) issues = await readIssues(github, await linkedByHand(github, pull));
  if (issues.length > 0) return { issues, guessed: false };
  const mentioned = await readIssues(
    github,
    mentions.filter(({ closes }) => !closes),
  );
  return { issues: mentioned.length === 1 ? mentioned : [], guessed: true };
}

async function linkedByHand(github: GitHub, pull: Reference): Promise<Reference[]> {
  const { repository } = await github.graphql(sidebarLinks, pull, sidebarReply);
  return repository.pullRequest.closingIssuesReferences.nodes.flatMap((node) =>
    node ? [{ owner: node.repository.owner.login, repo: node.repository.name, number: node.number }] : [],
  );
}

/** Leaves out what is gone, and pull requests, which this endpoint also returns: their text tells the fix. */
export async function readIssues(github: GitHub, references: Reference[]): Promise<Issue[]> {
  const distinct = references.filter(
    (each, at) => references.findIndex((other) => isSame(each, other)) === at,
  );
  const issues: Issue[] = [];
  for (const { owner, repo, number } of distinct.slice(0, mostMentions)) {
    const reply = await github
      .json({ path: repoPath({ owner, repo }, 'issues', number) }, issueReply)
      .catch((error: unknown) => {
        if (!hasStatus(error, 404, 410)) throw error;
      });
    if (!reply || reply.pull_request) continue;
    const body = withoutComments(reply.body ?? '').replaceAll('\r\n', '\n');
    issues.push({
      name: referenceName({ owner, repo, number }),
      text: `${reply.title}\n\n${body.trim()}`.trim(),
    });
  }
  return issues;
}
