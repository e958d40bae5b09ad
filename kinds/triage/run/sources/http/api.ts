import type { z } from 'zod';
import {
  type Caller,
  HttpApi,
  type Request as HttpRequest,
  type Reply,
  Unreachable,
} from '../../../../../adapters/http-api.js';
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

export type Request = Omit<HttpRequest, 'json'>;

/** A source's HTTP API, whose failures are told as the source's. It can only GET, which is what keeps these sources read-only. */
export class Api {
  readonly #http: HttpApi;

  constructor(
    readonly name: SourceName,
    private readonly base: string,
    headers: Record<string, string>,
    private readonly setting: Setting,
    env: Env,
  ) {
    this.#http = new HttpApi({
      base,
      headers,
      env,
      timeoutMs: toMs(setting.timeout),
      retryForMs: toMs(setting.retryFor),
    });
  }

  /** Undefined when there is no such thing. */
  async text(request: Request, asking: Asking): Promise<string | undefined> {
    const reply = await this.#http.send(checked(request), this.#caller(asking)).catch((error: unknown) => {
      throw this.#explained(error);
    });
    return this.#accepted(reply);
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

  /** Turns pages until it has `most` items. */
  async list<T>(request: Request, page: z.ZodType<T[]>, most: number, asking: Asking): Promise<T[]> {
    const items: T[] = [];
    try {
      for await (const reply of this.#http.pages(checked(request), this.#caller(asking))) {
        const body = this.#accepted(reply);
        if (body === undefined) throw this.#missing(request);
        items.push(...this.#parse(body, page));
        if (items.length >= most) break;
      }
      return items;
    } catch (error) {
      throw this.#explained(error);
    }
  }

  #caller(asking: Asking): Caller {
    return { signal: asking.signal, wait: (ms) => asking.wait(ms, `the rate limit of sources.${this.name}`) };
  }

  #explained(error: unknown): unknown {
    if (!(error instanceof Unreachable)) return error;
    return sourceDown(this.name, error.cause ?? `no answer within its timeout, ${this.setting.timeout}`);
  }

  #accepted({ status, body, isRateLimited }: Reply): string | undefined {
    if (isRateLimited)
      throw sourceDown(this.name, `its rate limit outlasts retryFor, ${this.setting.retryFor}`);
    const text = new TextDecoder().decode(body);
    if (status < 300) return text;
    if (status === 404 || status === 410) return undefined;
    const said = `HTTP ${status}: ${text.trim().slice(0, 300)}`;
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

function checked(request: Request): Request {
  if (/\/\.\.?(\/|$)/.test(request.path)) throw new QueryError('A path may not hold . or ..');
  return request;
}
