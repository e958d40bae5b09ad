/** The one client of hosted APIs such as GitHub's, GitLab's and Loki's: it waits out rate limits and turns pages. */
import type { Env } from '../domain/env.js';
import { fetchFor } from './proxy.js';

export interface Request {
  path: string;
  query?: Record<string, string | number | undefined>;
  accept?: string;
  /** Makes it a POST of this as JSON. */
  json?: object;
}

export interface Reply {
  status: number;
  headers: Headers;
  body: Buffer;
  /** The reply is a rate limit that lasts longer than the caller will wait. */
  isRateLimited?: boolean;
}

export interface Caller {
  signal?: AbortSignal;
  /** Sleeps through a rate limit, in whatever way the caller shows or accounts for that. */
  wait(ms: number): Promise<void>;
}

export interface ApiSettings {
  base: string;
  headers: Record<string, string>;
  /** For one request. */
  timeoutMs: number;
  /** The longest that one request waits for rate limits, in all. */
  retryForMs: number;
  env: Env;
}

/** No reply came. The cause is the network's error, or undefined after a timeout. */
export class Unreachable extends Error {}

export class HttpApi {
  constructor(private readonly settings: ApiSettings) {}

  /** Resolves with the reply whatever its status. */
  send(request: Request, caller: Caller): Promise<Reply> {
    return this.#send(this.#urlOf(request), request, caller);
  }

  /** Each page's reply, following `Link: rel="next"` as GitHub and GitLab both send it. */
  async *pages(request: Request, caller: Caller): AsyncGenerator<Reply> {
    const url = this.#urlOf(request);
    for (;;) {
      const reply = await this.#send(url, request, caller);
      yield reply;
      const next = /<([^>]+)>;\s*rel="next"/.exec(reply.headers.get('link') ?? '')?.[1];
      if (!next) return;
      // Only the query string of the next link is used. So the token is never sent to another host, and a link with
      // a proxy's inner address still works.
      url.search = new URL(next, url).search;
    }
  }

  #urlOf({ path, query = {} }: Request): URL {
    const url = new URL(this.settings.base.replace(/\/+$/, '') + path);
    for (const [key, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(key, String(value));
    }
    return url;
  }

  async #send(url: URL, request: Request, caller: Caller): Promise<Reply> {
    let waitLeftMs = this.settings.retryForMs;
    for (;;) {
      const reply = await this.#fetch(url, request, caller.signal);
      const waitMs = rateLimitMs(reply);
      if (waitMs === undefined) return reply;
      waitLeftMs -= waitMs;
      if (waitLeftMs < 0) return { ...reply, isRateLimited: true };
      await caller.wait(waitMs);
    }
  }

  async #fetch(
    url: URL,
    { accept = 'application/json', json }: Request,
    caller?: AbortSignal,
  ): Promise<Reply> {
    const { env, headers, timeoutMs } = this.settings;
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      const response = await fetchFor(env)(url, {
        headers: { ...headers, accept, ...(json && { 'content-type': 'application/json' }) },
        signal: AbortSignal.any([caller ?? timeout, timeout]),
        ...(json && { method: 'POST', body: JSON.stringify(json) }),
      });
      return {
        status: response.status,
        headers: response.headers,
        body: Buffer.from(await response.arrayBuffer()),
      };
    } catch (error) {
      caller?.throwIfAborted();
      const cause = error instanceof Error && error.cause ? error.cause : error;
      throw new Unreachable(`${url.origin} did not answer`, { cause: timeout.aborted ? undefined : cause });
    }
  }
}

/** GitHub's rule, which covers the others: Retry-After, else the time of the reset, else a minute. */
function rateLimitMs({ status, headers, body }: Reply): number | undefined {
  const retryAfter = Number(headers.get('retry-after') ?? Number.NaN);
  const isSpent = headers.get('x-ratelimit-remaining') === '0';
  if (status !== 429 && !(status === 403 && (isSpent || /rate limit/i.test(body.toString()))))
    return undefined;
  if (retryAfter >= 0) return Math.max(retryAfter, 1) * 1000;
  const resetMs = Number(headers.get('x-ratelimit-reset')) * 1000;
  return isSpent && resetMs ? Math.max(resetMs - Date.now(), 0) + 1000 : 60_000;
}
