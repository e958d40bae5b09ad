import { setTimeout as sleep } from 'node:timers/promises';
import { toMs } from '../../domain/suite/fields.js';
import type { Model } from '../../domain/suite/model.js';
import { type Meaning, ProviderError } from './provider-error.js';

export interface Retry {
  reason: string;
  /** How long the failed call took. */
  lostMs: number;
  waitMs: number;
  /** Waits for `waitMs`. */
  wait(): Promise<void>;
}

export function retryForMs(model: Model): number {
  return toMs(model.retryFor ?? '90s');
}

/**
 * Repeats a call through rate limits and outages, waiting for up to the model's `retryFor`, and then throws
 * a fault, as it does at once for a refused account. A failure of this one request is thrown as it is.
 */
export async function withRetries<T>(
  model: Model,
  call: () => Promise<T>,
  { signal, onRetry }: { signal: AbortSignal; onRetry(retry: Retry): Promise<void> },
): Promise<T> {
  let leftMs = retryForMs(model);
  const met: Meaning[] = [];
  for (;;) {
    const started = performance.now();
    try {
      return await call();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProviderError)) throw error;
      if (error.retries === 0 && error.meaning !== 'account') throw error;
      const retried = met.filter((meaning) => meaning === error.meaning).length;
      // A call made before the time that the provider names would only be refused again.
      if (retried >= error.retries || leftMs < (error.retryAfterMs ?? 1)) throw error.toFault(model);
      // The jitter keeps attempts that were limited together from coming back together.
      const backoffMs = Math.min(500 * 2 ** met.length, 20_000) * (0.75 + Math.random() / 2);
      const waitMs = Math.ceil(Math.min(Math.max(error.retryAfterMs ?? backoffMs, 100), leftMs));
      met.push(error.meaning);
      leftMs -= waitMs;
      const wait = () => sleep(waitMs, undefined, { signal });
      await onRetry({ reason: error.describe(model), lostMs: performance.now() - started, waitMs, wait });
    }
  }
}
