import { setMaxListeners } from 'node:events';
import type { Client } from '@temporalio/client';

/** The client's own `withAbortSignal` leaves a listener on the signal for each request, and ignores an earlier abort. */
export async function abortable<T>(client: Client, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  const own = new AbortController();
  setMaxListeners(0, own.signal);
  const abort = () => own.abort();
  signal.addEventListener('abort', abort);
  try {
    return await client.withAbortSignal(own.signal, work);
  } finally {
    signal.removeEventListener('abort', abort);
    // Ends the requests that lost a race.
    abort();
  }
}
