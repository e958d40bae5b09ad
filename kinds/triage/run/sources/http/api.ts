import type { z } from 'zod';
import { fetchFor } from '../../../../../adapters/proxy.js';
import type { Env } from '../../../../../domain/env.js';
import { Fault } from '../../../../../domain/orchestration/faults.js';
import { messageOf } from '../../../../../domain/problems.js';
import { toMs } from '../../../../../domain/suite/fields.js';
import type { SourceName } from '../../../schema/sources.js';
import { type Asking, QueryError, sourceDown } from '../source.js';

interface Setting {
  tokenEnv?: string;
  timeout: string;
  retryFor: string;
}

export interface Request {
  path: string;
  query?: Record<string, string | number | undefined>;
  accept?: string;
}

interface Reply {
  status: number;
  headers: Headers;
  body: string;
}

/** A service's HTTP API. It can only GET, which is what keeps these sources read-only. */
export class Api {
  constructor(
    readonly name: SourceName,
    private readonly base: string,
    private readonly headers: Record<string, string>,
    private readonly setting: Setting,
    private readonly env: Env,
  ) {}

  /** Undefined when there is no such thing. */
  async text(request: Request, asking: Asking): Promise<string | undefined> {
    return (await this.#get(this.#urlOf(request), request, asking))?.body;
  }

  async json<T>(request: Request, schema: z.ZodType<T>, asking: Asking): Promise<T | undefined> {
    const body = await this.text(request, asking);
    return body === undefined ? undefined : this.#parse(body, schema);
  }

  /**
   * Like `text`, for something that must exist, so a 404 is a fault. Hosts answer 404 for a private repository
   * when the token is wrong.
   */
  async require(request: Request, asking: Asking): Promise<void> {
    const found = await this.text(request, asking).catch((error: unknown) => {
      throw error instanceof QueryError ? this.#misconfigured(error.message) : error;
    });
    if (found === undefined) throw this.#missing(request);
  }

  /** Follows `Link: rel="next"`, as GitHub and GitLab both send it, until it has `most` items. */
  async list<T>(request: Request, page: z.ZodType<T[]>, most: number, asking: Asking): Promise<T[]> {
    const items: T[] = [];
    const url = this.#urlOf(request);
    for (;;) {
      const reply = await this.#get(url, request, asking);
      if (!reply) throw this.#missing(request);
      items.push(...this.#parse(reply.body, page));
      const next = /<([^>]+)>;\s*rel="next"/.exec(reply.headers.get('link') ?? '')?.[1];
      if (!next || items.length >= most) return items;
      // Only the query string of the next link is used. So the token is never sent to another host, and a link
      // with a proxy's inner address still works.
      url.search = new URL(next, url).search;
    }
  }

  #urlOf({ path, query = {} }: Request): URL {
    if (/\/\.\.?(\/|$)/.test(path)) throw new QueryError('A path may not hold . or ..');
    const url = new URL(this.base.replace(/\/+$/, '') + path);
    for (const [key, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(key, String(value));
    }
    return url;
  }

  async #get(url: URL, { accept = 'application/json' }: Request, asking: Asking): Promise<Reply | undefined> {
    let waitLeftMs = toMs(this.setting.retryFor);
    for (;;) {
      const reply = await this.#fetch(url, accept, asking.signal);
      const waitMs = rateLimitMs(reply);
      if (waitMs === undefined) return this.#accepted(reply);
      waitLeftMs -= waitMs;
      if (waitLeftMs < 0)
        throw sourceDown(this.name, `its rate limit outlasts retryFor, ${this.setting.retryFor}`);
      await asking.wait(waitMs, `the rate limit of sources.${this.name}`);
    }
  }

  async #fetch(url: URL, accept: string, caller: AbortSignal): Promise<Reply> {
    const timeout = AbortSignal.timeout(toMs(this.setting.timeout));
    try {
      const signal = AbortSignal.any([caller, timeout]);
      const response = await fetchFor(this.env)(url, { headers: { ...this.headers, accept }, signal });
      return { status: response.status, headers: response.headers, body: await response.text() };
    } catch (error) {
      caller.throwIfAborted();
      const cause = error instanceof Error && error.cause ? error.cause : error;
      throw sourceDown(
        this.name,
        timeout.aborted ? `no answer within its timeout, ${this.setting.timeout}` : cause,
      );
    }
  }

  #accepted(reply: Reply): Reply | undefined {
    const { status, body } = reply;
    const said = `HTTP ${status}: ${body.trim().slice(0, 300)}`;
    if (status < 300) return reply;
    if (status === 404 || status === 410) return undefined;
    if (status === 401 || status === 403) throw this.#misconfigured(said);
    throw [400, 413, 414, 422].includes(status) ? new QueryError(said) : sourceDown(this.name, said);
  }

  #parse<T>(body: string, schema: z.ZodType<T>): T {
    try {
      return schema.parse(JSON.parse(body));
    } catch (error) {
      throw sourceDown(this.name, `${this.base} does not answer as its API should: ${messageOf(error)}`);
    }
  }

  #missing({ path }: Request): Fault {
    return this.#misconfigured(`HTTP 404 for ${path}`);
  }

  #misconfigured(said: string): Fault {
    const token = this.setting.tokenEnv
      ? `the token in ${this.setting.tokenEnv}`
      : 'whether it needs a tokenEnv';
    return new Fault('permanent', `sources.${this.name} answers ${said}. Check its settings, and ${token}`);
  }
}

/** GitHub's rule, which covers the others: Retry-After, else the time of the reset, else a minute. */
function rateLimitMs({ status, headers, body }: Reply): number | undefined {
  const retryAfter = Number(headers.get('retry-after') ?? Number.NaN);
  const isSpent = headers.get('x-ratelimit-remaining') === '0';
  if (status !== 429 && !(status === 403 && (isSpent || /rate limit/i.test(body)))) return undefined;
  if (retryAfter >= 0) return Math.max(retryAfter, 1) * 1000;
  const resetMs = Number(headers.get('x-ratelimit-reset')) * 1000;
  return isSpent && resetMs ? Math.max(resetMs - Date.now(), 0) + 1000 : 60_000;
}
