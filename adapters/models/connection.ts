import type { IncomingHttpHeaders } from 'node:http';
import { request } from 'undici';
import type { Env } from '../../domain/env.js';
import { addressOf, missingSetting } from '../../domain/gateway/address.js';
import type { Call } from '../../domain/gateway/dialect.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf } from '../../domain/problems.js';
import { apiOf, headersOf, type Model, variablesOf } from '../../domain/suite/model.js';
import { dispatcherFor } from '../proxy.js';
import { type Authenticate, authenticatorFor, type Headers } from './credentials.js';
import { ProviderError } from './provider-error.js';

/** A successful reply that has begun. */
export interface Incoming {
  contentType: string;
  body: AsyncIterable<Uint8Array>;
}

export interface Outgoing extends Call {
  /** The headers of the agent or library that made the call. Its stand-in key is left out. */
  headers?: IncomingHttpHeaders;
  /** A query string, with its question mark. */
  search?: string;
}

/** Headers that describe the connection or the caller's account, rather than the call. */
const notPassedOn =
  /^(host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|accept-encoding|content-.*|proxy-.*|cookie|authorization|.*api-key|openai-(organization|project)|x-goog-user-project|x-amz.*|x-http-method.*)$/;

const maxErrorBytes = 2 ** 20;
const maxRedirects = 3;

/** The way to one model's provider: its address, credentials, extra headers and proxy. */
export class Connection {
  readonly #authenticate: Authenticate;
  readonly #secrets = new Set<string>();

  constructor(
    readonly model: Model,
    private readonly env: Env,
    private readonly insecureTls = false,
  ) {
    const variables = variablesOf(model, env);
    const unset = variables.find((name) => !env[name]?.trim()) ?? missingSetting(model, env)?.variable;
    if (unset)
      throw new Fault('credentials', `${unset} is not set on the worker, and ${model.model} needs it.`);
    for (const name of variables) this.#secrets.add(env[name]?.trim() ?? '');
    this.#authenticate = authenticatorFor(model, env);
  }

  /** Resolves once a successful reply has begun. Anything else is a ProviderError. It sets no time limit. */
  async post(call: Outgoing, signal: AbortSignal): Promise<Incoming> {
    const { model, env } = this;
    const passed = Object.entries(flat(call.headers ?? {})).filter(([name]) => !notPassedOn.test(name));
    const headers = Object.fromEntries(passed);
    const addressed = addressOf(model, env, call, headers['anthropic-beta']);
    if (model.provider === 'bedrock') delete headers['anthropic-beta'];
    else if (apiOf(model) === 'anthropic') headers['anthropic-version'] ??= '2023-06-01';
    // The clouds have query parameters of their own, but take Gemini's `alt=sse`.
    const search = apiOf(model) === model.provider || apiOf(model) === 'google' ? (call.search ?? '') : '';
    try {
      return await this.#send(addressed.url + search, headers, JSON.stringify(addressed.body), signal);
    } catch (error) {
      throw asProviderError(error);
    }
  }

  /** Some providers quote the credentials that they were given. */
  withoutSecrets(text: string): string {
    const secrets = [...this.#secrets].filter((secret) => secret.length >= 8);
    return secrets.reduce((left, secret) => left.replaceAll(secret, '[redacted]'), text);
  }

  async #send(url: string, passed: Headers, body: string, signal: AbortSignal, hops = 0): Promise<Incoming> {
    const proof = await this.#authenticate(url, body);
    const token = /^Bearer (.+)/.exec(proof.authorization ?? '')?.[1] ?? proof['x-amz-security-token'];
    if (token) this.#secrets.add(token);
    const reply = await request(url, {
      method: 'POST',
      headers: {
        ...passed,
        ...proof,
        ...headersOf(this.model, this.env),
        'content-type': 'application/json',
      },
      body,
      dispatcher: await dispatcherFor(this.env, this.insecureTls),
      headersTimeout: 0,
      bodyTimeout: 0,
      signal,
    });
    const { statusCode: status } = reply;
    const headers = flat(reply.headers);
    const contentType = headers['content-type'] ?? 'application/json';
    if (status < 300 && contentType.includes('vnd.amazon.eventstream')) {
      const { asServerSentEvents } = await import('./bedrock-stream.js');
      return { contentType: 'text/event-stream', body: asServerSentEvents(reply.body) };
    }
    if (status < 300) return { contentType, body: reply.body };
    const said = this.withoutSecrets((await readUpTo(reply.body, maxErrorBytes)).text);
    const next = headers.location && URL.parse(headers.location, url);
    if (next && [307, 308].includes(status) && hops < maxRedirects && isSameServer(new URL(url), next))
      return this.#send(next.href, passed, body, signal, hops + 1);
    const words = next ? `it redirects to ${next.origin}${next.pathname}` : said || '(an empty body)';
    throw new ProviderError(words, { status, headers, body: said });
  }
}

/** Credentials follow a redirect only to the same origin, or from HTTP to HTTPS on the same host. */
function isSameServer(from: URL, to: URL): boolean {
  return to.origin === from.origin || to.origin === `https://${from.host}`;
}

/** Stops reading once the body is over the limit. */
export async function readUpTo(
  body: AsyncIterable<Uint8Array>,
  maxBytes: number,
): Promise<{ text: string; isWhole: boolean }> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > maxBytes) break;
  }
  return { text: new TextDecoder().decode(Buffer.concat(chunks)), isWhole: bytes <= maxBytes };
}

/** A failure of the connection, or of a proxy on the way. */
export function asProviderError(error: unknown): ProviderError {
  if (error instanceof ProviderError) return error;
  const said = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  return new ProviderError(said, /^Proxy .*\(407\)/.test(said) ? { status: 407 } : { meaning: 'outage' });
}

function flat(headers: Record<string, string | string[] | undefined>): Headers {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]));
}
