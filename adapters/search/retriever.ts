import type { Env } from '../../domain/env.js';
import { parsedOrText } from '../../domain/gateway/draft.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { messageOf } from '../../domain/problems.js';
import { oneLine } from '../../domain/report/text.js';
import {
  type Place,
  type Retriever,
  type RetrieverRequest,
  retrieverReply,
} from '../../domain/search/retriever.js';
import { toMs } from '../../domain/suite/fields.js';
import { type Caller, HttpApi, Unreachable } from '../http-api.js';

/** The places that a retriever finds, best first. Anything else from it is thrown as a fault. */
export async function askRetriever(
  { url, apiKeyEnv, timeout = '30s' }: Retriever,
  request: RetrieverRequest,
  env: Env,
  caller: Caller,
): Promise<Place[]> {
  const token = apiKeyEnv && env[apiKeyEnv]?.trim();
  if (apiKeyEnv && !token)
    throw new Fault(
      'credentials',
      `${apiKeyEnv} is not set on the worker, and the retriever at ${url} needs it.`,
    );
  const { origin, pathname, search } = new URL(url);
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const api = new HttpApi({
    base: origin,
    headers,
    timeoutMs: toMs(timeout),
    retryForMs: toMs(timeout),
    env,
  });
  const { status, body } = await api
    .send({ path: pathname + search, json: request }, caller)
    .catch((error: unknown) => {
      if (!(error instanceof Unreachable)) throw error;
      throw retrieverFault(
        url,
        `did not answer${error.cause ? `: ${messageOf(error.cause)}` : ` within ${timeout}`}`,
      );
    });
  const text = new TextDecoder().decode(body);
  const quoted = oneLine(text.slice(0, 2000), 200);
  if (status < 200 || status > 299) throw retrieverFault(url, `answered ${status}: ${quoted}`);
  const reply = retrieverReply.safeParse(parsedOrText(text));
  if (reply.success) return reply.data.results.slice(0, request.limit);
  const [{ path, message } = { path: [], message: '' }] = reply.error.issues;
  const where = path.length > 0 ? ` (${path.join('.')}: ${message})` : '';
  throw retrieverFault(
    url,
    `did not reply {"results": [{"path", "startLine", "endLine"}]}${where}: ${quoted}`,
  );
}

export function retrieverFault(url: string, what: string): Fault {
  return new Fault('infrastructure', `The retriever at ${url} ${what}`);
}
