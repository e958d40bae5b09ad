import { z } from 'zod';
import { explained, hasStatus, openGitHub, repoPath, tokenOf } from '../../../../adapters/github/client.js';
import type { Env } from '../../../../domain/env.js';
import { messageOf } from '../../../../domain/problems.js';
import { type Issue, linkedIssues, readIssues } from '../../load/github/linked-issues.js';
import { mentionsIn } from '../../load/github/reference.js';
import type { Candidate } from '../../run/import/job.js';
import type { Change } from './changes.js';
import { pullNumberOf } from './messages.js';

const remote = /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::\d+)?[:/]([\w-]+)\/([\w.-]+?)(?:\.git)?\/?$/;
const pullReply = z.object({ body: z.string().nullable() });

export type FindLinked = (change: Change) => Promise<Pick<Candidate, 'linked' | 'pull'>>;

/** Asks GitHub only where the clone came from there. After one failure it warns, and asks no more. */
export function linkedIssueFinder(
  url: string | undefined,
  env: Env,
  warn: (text: string) => void,
): FindLinked {
  const [, host = '', owner = '', repo = ''] = remote.exec(url ?? '') ?? [];
  let isAsking =
    host === 'github.com' || (host !== '' && Boolean(env.GITHUB_API_URL?.includes(`//${host}/`)));
  const github = openGitHub(env, warn);

  async function issuesOf({ fullMessage }: Change, number: number | undefined): Promise<Issue[]> {
    const home = { owner, repo, number: number ?? 0 };
    const closed = await readIssues(
      github,
      mentionsIn(fullMessage, home, host).filter(({ closes }) => closes),
    );
    if (closed.length > 0 || number === undefined) return closed;
    const pull = await github
      .json({ path: repoPath(home, 'pulls', number) }, pullReply)
      .catch((error: unknown) => {
        // The number may be an issue's, which some projects put at the end of a subject.
        if (!hasStatus(error, 404, 410)) throw error;
      });
    if (!pull) return readIssues(github, [home]);
    const about = { description: pull.body ?? '', host, hasToken: tokenOf(env) !== undefined };
    const { issues, guessed } = await linkedIssues(github, home, about);
    // Nobody looks these cases over, so an issue that is only mentioned is not taken for the one that was fixed.
    return guessed ? [] : issues;
  }

  return async (change) => {
    if (!isAsking) return {};
    const number = pullNumberOf(change.commit);
    const issues = await issuesOf(change, number).catch((error: unknown) => {
      isAsking = false;
      warn(
        `Going on without linked issues. ${messageOf(explained(error, `issues of ${owner}/${repo}`, env))}`,
      );
      return [];
    });
    return {
      linked: issues.map(({ text }) => text).join('\n\n---\n\n') || undefined,
      pull: number === undefined ? undefined : { host, owner, repo, number },
    };
  };
}
