import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Env } from '../../domain/env.js';
import { jsonOf } from '../../domain/json.js';
import { InputError, messageOf } from '../../domain/problems.js';
import { type Caller, HttpApi, type Reply, type Request, Unreachable } from '../http-api.js';

/** An hourly quota that is further than this from its reset is better reported than waited for. */
const retryForMs = 300_000;
const timeoutMs = 120_000;
const outageWaitsMs = [1000, 4000];

const refusal = z.object({ message: z.string() });
const graphErrors = z.object({ errors: z.array(refusal).min(1) });

class GitHubError extends Error {
  constructor(readonly reply: Reply) {
    super(
      refusal.safeParse(jsonOf(reply.body.toString())).data?.message ?? reply.body.toString().slice(0, 300),
    );
  }
}

export function tokenOf(env: Env): string | undefined {
  return env.GITHUB_TOKEN?.trim() || env.GH_TOKEN?.trim() || undefined;
}

function apiUrlOf(env: Env): string {
  return (env.GITHUB_API_URL || 'https://api.github.com').replace(/\/+$/, '');
}

/** GitHub as the user's own token sees it. A refusal throws, and `explained` puts it in words. */
export class GitHub {
  readonly #rest: HttpApi;
  readonly #graph: HttpApi;
  readonly #caller: Caller;

  constructor(env: Env, progress?: (text: string) => void) {
    const token = tokenOf(env);
    const headers = { 'user-agent': 'retrial', ...(token && { authorization: `Bearer ${token}` }) };
    const at = (base: string) => new HttpApi({ base, headers, timeoutMs, retryForMs, env });
    this.#rest = at(apiUrlOf(env));
    // GitHub Enterprise Server has its REST API at /api/v3, and GraphQL at /api/graphql.
    this.#graph = at(apiUrlOf(env).replace(/\/api\/v3$/, '/api'));
    this.#caller = {
      wait(ms) {
        progress?.(`Waiting ${Math.ceil(ms / 1000)} s for GitHub's rate limit`);
        return sleep(ms);
      },
    };
  }

  async bytes(request: Request, api: HttpApi = this.#rest): Promise<Buffer> {
    for (const waitMs of outageWaitsMs) {
      const reply = await api.send(request, this.#caller).catch((error: unknown) => {
        if (!(error instanceof Unreachable)) throw error;
      });
      if (reply && reply.status < 500) return bodyOf(reply);
      await sleep(waitMs);
    }
    return bodyOf(await api.send(request, this.#caller));
  }

  async json<T>(request: Request, schema: z.ZodType<T>): Promise<T> {
    return schema.parse(jsonOf((await this.bytes(request)).toString()));
  }

  async list<T>(path: string, item: z.ZodType<T>): Promise<T[]> {
    const items: T[] = [];
    for await (const reply of this.#rest.pages({ path, query: { per_page: 100 } }, this.#caller))
      items.push(...z.array(item).parse(jsonOf(bodyOf(reply).toString())));
    return items;
  }

  async graphql<T>(query: string, variables: object, data: z.ZodType<T>): Promise<T> {
    const body = await this.bytes({ path: '/graphql', json: { query, variables } }, this.#graph);
    const reply = jsonOf(body.toString());
    const [error] = graphErrors.safeParse(reply).data?.errors ?? [];
    if (error) throw new Error(`GitHub answered: ${error.message}`);
    return z.object({ data }).parse(reply).data as T;
  }
}

export function openGitHub(env: Env, progress?: (text: string) => void): GitHub {
  return new GitHub(env, progress);
}

function bodyOf(reply: Reply): Buffer {
  if (reply.status >= 300) throw new GitHubError(reply);
  return reply.body;
}

/** `/repos/OWNER/REPO/...`, with each part escaped. */
export function repoPath(
  { owner, repo }: { owner: string; repo: string },
  ...parts: (string | number)[]
): string {
  return `/repos/${[owner, repo, ...parts].map(encodeURIComponent).join('/')}`;
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof GitHubError && statuses.includes(error.reply.status);
}

/** Says what a failed request means. An InputError is about one pull request; any other would meet them all. */
export function explained(error: unknown, name: string, env: Env): unknown {
  if (hasStatus(error, 404, 410)) {
    const fix =
      tokenOf(env) === undefined
        ? 'Check that it is a pull request. A private one needs GITHUB_TOKEN'
        : 'Check that it is a pull request, and that GITHUB_TOKEN can read it';
    return new InputError([{ message: `GitHub cannot find ${name}`, fix }]);
  }
  if (!(error instanceof GitHubError || error instanceof Unreachable)) return error;
  return new Error(`Cannot import ${name}: ${whyRefused(error, env)}`, { cause: error });
}

function whyRefused(error: GitHubError | Unreachable, env: Env): string {
  if (error instanceof Unreachable)
    return `${apiUrlOf(env)} cannot be reached (${messageOf(error.cause ?? 'timed out')})`;
  const { status, headers } = error.reply;
  if (status === 401)
    return 'GitHub refuses the token. Renew GITHUB_TOKEN, or unset it for a public repository';
  if (headers.get('x-ratelimit-remaining') !== '0') return `GitHub answered ${status}: ${error.message}`;
  const reset = new Date(Number(headers.get('x-ratelimit-reset')) * 1000).toLocaleTimeString();
  const advice = tokenOf(env)
    ? 'Run this again then'
    : 'Set GITHUB_TOKEN for a higher one, or run this again then';
  return `GitHub's rate limit is used up until ${reset}. ${advice}: what is imported so far is kept`;
}
