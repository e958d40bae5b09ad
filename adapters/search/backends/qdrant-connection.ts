import type { QdrantClient, QdrantClientParams } from '@qdrant/js-client-rest';
import type { Env } from '../../../domain/env.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { InputError, messageOf } from '../../../domain/problems.js';
import { dispatcherFor, hasProxy } from '../../proxy.js';

const timeoutMs = 120_000;

/** Left to itself, the client drops a URL's path and sends a URL with no port to 6333. */
export function clientOptions(address: string, apiKey: string | undefined): QdrantClientParams {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new InputError(
      'QDRANT_URL must be a URL such as http://127.0.0.1:6333, with any key in QDRANT_API_KEY.',
    );
  }
  return {
    url: url.origin,
    port: null,
    prefix: url.pathname.replace(/\/+$/, ''),
    apiKey,
    timeout: timeoutMs,
    checkCompatibility: false,
  };
}

/** The client has no setting for a proxy, but each of its API's functions takes options for `fetch`. */
export async function useProxy(client: QdrantClient, env: Env): Promise<void> {
  if (!hasProxy(env)) return;
  const dispatcher = await dispatcherFor(env);
  const api = client.api() as unknown as Record<string, (payload: unknown, init?: object) => unknown>;
  for (const [name, call] of Object.entries(api)) api[name] = (payload) => call(payload, { dispatcher });
}

export function statusOf(error: unknown): number | undefined {
  return (error as { status?: number }).status;
}

export function explain(error: unknown, server: string): Fault {
  if (error instanceof Fault) return error;
  const { cause, data } = error as { cause?: unknown; data?: { status?: { error?: string } } };
  const [status, said] = [statusOf(error), data?.status?.error ?? messageOf(cause ?? error)];
  if (status === 401 || status === 403) {
    return new Fault('credentials', `${server} answered ${status}: ${said}\nCheck QDRANT_API_KEY.`, {
      cause: error,
    });
  }
  const what = status ? `${server} answered ${status}` : `Cannot reach ${server}`;
  const advice = 'Check QDRANT_URL, or unset it to use the embedded index.';
  return new Fault('infrastructure', `${what}: ${said}\n${advice}`, { cause: error });
}
