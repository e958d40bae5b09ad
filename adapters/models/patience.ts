import { setTimeout as sleep } from 'node:timers/promises';
import { toMs } from '../../domain/suite/fields.js';
import type { Model } from '../../domain/suite/model.js';
import { ProviderError } from './provider-error.js';

const outageRetries = 5;

export interface Setback {
  reason: string;
  /** How long the failed call took. */
  lostMs: number;
  waitMs: number;
  /** Waits for `waitMs`. */
  wait(): Promise<void>;
}

/**
 * Repeats a call through rate limits and outages, for up to the model's `retryFor`, and then throws a
 * fault. A request that is itself at fault (too long, or malformed) comes back as its ProviderError.
 */
export async function withPatience<T>(
  model: Model,
  call: () => Promise<T>,
  { signal, onSetback }: { signal: AbortSignal; onSetback(setback: Setback): Promise<void> },
): Promise<T> {
  let patienceMs = toMs(model.retryFor ?? '90s');
  let outages = 0;
  for (let failures = 0; ; failures++) {
    const started = performance.now();
    try {
      return await call();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProviderError) || ['context_full', 'bad_request'].includes(error.meaning))
        throw error;
      if (error.meaning === 'outage') outages++;
      if (error.meaning === 'refused' || outages > outageRetries || patienceMs <= 0)
        throw error.toFault(model);
      // The jitter keeps attempts that were limited together from coming back together.
      const backoffMs = Math.min(500 * 2 ** failures, 20_000) * (0.75 + Math.random() / 2);
      const waitMs = Math.round(Math.min(Math.max(error.retryAfterMs ?? backoffMs, 100), patienceMs));
      patienceMs -= waitMs;
      const wait = () => sleep(waitMs, undefined, { signal });
      await onSetback({ reason: error.describe(model), lostMs: performance.now() - started, waitMs, wait });
    }
  }
}
