import type { IncomingHttpHeaders } from 'node:http';
import { Agent, type Dispatcher, request } from 'undici';
import { messageOf } from '../../domain/problems.js';
import type { Provider } from '../../domain/suite/model.js';
import { ProviderError } from '../models/provider-error.js';

export type Headers = Record<string, string>;

export interface Post {
  url: string;
  headers: Headers;
  body: object;
  signal: AbortSignal;
  insecureTls?: boolean;
}

/** Budgets set the time limit. */
const patience = { headersTimeout: 0, bodyTimeout: 0 };
const checked = new Agent(patience);
const unchecked = new Agent({ ...patience, connect: { rejectUnauthorized: false } });

/** Headers that describe the connection or the caller's account, rather than the call. */
const notPassedOn =
  /^(host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|accept-encoding|content-.*|proxy-.*|cookie|authorization|.*api-key|openai-(organization|project)|x-goog-user-project|x-http-method.*)$/;

/** A provider's refusal, with the whole of its body for an agent that knows what to do about it. */
export class Declined extends ProviderError {
  constructor(
    readonly body: string,
    override readonly status: number,
    headers: Headers,
  ) {
    super(body.replace(/\s+/g, ' ').trim(), status, headers);
  }
}

/** The provider lacks the API or the object that was asked for. The agent may know another way. */
export class NotServed extends Declined {
  override get meaning(): 'bad_request' {
    return 'bad_request';
  }
}

/** The agent's headers, with the real key in place of the stand-in. */
export function headersFor(
  provider: Provider,
  key: string | undefined,
  agents: IncomingHttpHeaders = {},
): Headers {
  const passed = Object.fromEntries(Object.entries(flat(agents)).filter(([name]) => !notPassedOn.test(name)));
  if (key === undefined) return passed;
  if (provider === 'anthropic') return { 'anthropic-version': '2023-06-01', ...passed, 'x-api-key': key };
  return {
    ...passed,
    ...(provider === 'google' ? { 'x-goog-api-key': key } : { authorization: `Bearer ${key}` }),
  };
}

/** Resolves once a successful reply has begun. Anything else is a ProviderError. Redirects are not followed. */
export async function post({
  url,
  headers,
  body,
  signal,
  insecureTls,
}: Post): Promise<Dispatcher.ResponseData> {
  try {
    const reply = await request(url, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      dispatcher: insecureTls ? unchecked : checked,
      signal,
    });
    if (reply.statusCode < 300) return reply;
    throw new Declined(await reply.body.text(), reply.statusCode, flat(reply.headers));
  } catch (error) {
    throw asProviderError(error);
  }
}

export function asProviderError(error: unknown): ProviderError {
  return error instanceof ProviderError ? error : new ProviderError(messageOf(error));
}

function flat(headers: Record<string, string | string[] | undefined>): Headers {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]));
}
