/** A command that waits on workers for hours must outlast an outage that they do, since nobody is there to give it again. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault, retryDelayMs } from '../domain/orchestration/faults.js';
import { type Services, servicesOn } from './services.js';
import type { Store } from './store/store.js';

/** Work that lasted this long was getting answers, so its failure begins a new outage. */
const healthyMs = 300_000;

/** Repeats `work` through an outage, for as long as a step waits for the store. */
export async function throughOutages<T>(
  work: () => Promise<T>,
  isOutage: (error: unknown) => boolean,
  signal: AbortSignal | undefined,
): Promise<T> {
  for (let failures = 1; ; failures++) {
    const startedAt = Date.now();
    try {
      return await work();
    } catch (error) {
      if (Date.now() - startedAt > healthyMs) failures = 1;
      const delay = retryDelayMs('store', failures);
      if (delay === undefined || !isOutage(error)) throw error;
      await sleep(delay, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }
}

/** A store that refuses, as it does a write with read-only credentials, is not away, and waiting would not mend it. */
function isStoreOutage(error: unknown): boolean {
  if (!(error instanceof Fault && error.kind === 'store')) return false;
  const { code = '', $metadata } = (error.cause ?? {}) as {
    code?: string;
    $metadata?: { httpStatusCode?: number };
  };
  return $metadata?.httpStatusCode !== 403 && !['EACCES', 'EROFS'].includes(code);
}

/** Reads what workers have left in the store, which may be away just when they end. */
export function throughStoreOutages<T>(read: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return throughOutages(read, isStoreOutage, signal);
}

/** The same services, on a store that waits out its outages. One that has never answered is wrongly set, and fails at once. */
export function withStoreRetries({ store, env }: Services, signal: AbortSignal | undefined): Services {
  let hasAnswered = false;
  const isOutage = (error: unknown) => hasAnswered && isStoreOutage(error);
  const retried =
    <Args extends unknown[], Result>(method: (...args: Args) => Promise<Result>) =>
    async (...args: Args): Promise<Result> => {
      const result = await throughOutages(() => method.apply(store, args), isOutage, signal);
      hasAnswered = true;
      return result;
    };
  const retrying: Store = {
    location: store.location,
    get: retried(store.get),
    has: retried(store.has),
    put: retried(store.put),
    putIfAbsent: retried(store.putIfAbsent),
    upload: retried(store.upload),
    download: retried(store.download),
    list: retried(store.list),
    folders: retried(store.folders),
    delete: retried(store.delete),
  };
  return servicesOn(retrying, env);
}
