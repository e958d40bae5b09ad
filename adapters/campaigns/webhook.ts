import { createHmac } from 'node:crypto';
import type { Env } from '../../domain/env.js';
import { messageOf } from '../../domain/problems.js';
import { fetchFor } from '../proxy.js';

const timeoutMs = 15_000;

export interface Undelivered {
  /** Never holds the URL's path, which is often a secret. */
  error: string;
  worthRetrying: boolean;
}

/** Posts a message as Standard Webhooks 1.0 specifies. With no secret it goes unsigned. */
export async function postWebhook(
  url: string,
  id: string,
  message: object,
  secret: string | undefined,
  env: Env,
): Promise<Undelivered | undefined> {
  const body = JSON.stringify(message);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = {
    'content-type': 'application/json',
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    ...(secret && { 'webhook-signature': `v1,${signature(secret, `${id}.${timestamp}.${body}`)}` }),
  };
  const { host } = new URL(url);
  try {
    // Following a redirect would turn the POST into a GET, which would pass for a delivery.
    const options = { method: 'POST', headers, body, redirect: 'manual' } as const;
    const response = await fetchFor(env)(url, { ...options, signal: AbortSignal.timeout(timeoutMs) });
    await response.body?.cancel();
    const { ok, status } = response;
    if (ok) return undefined;
    return {
      error: `${host} answered ${status}`,
      worthRetrying: status >= 500 || [408, 429].includes(status),
    };
  } catch (error) {
    return {
      error: `${host} was not reached: ${messageOf((error as Error).cause ?? error)}`,
      worthRetrying: true,
    };
  }
}

function signature(secret: string, content: string): string {
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret;
  return createHmac('sha256', key).update(content).digest('base64');
}
