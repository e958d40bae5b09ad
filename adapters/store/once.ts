/** Work that one worker does for all, with nothing shared between them but the store. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { commitRecord, readRecord } from './records.js';
import type { Store } from './store.js';

export interface OnceOptions {
  signal: AbortSignal;
  /** How long a lease may go unrenewed before its holder is taken for dead. */
  staleMs?: number;
}

const released = 'released';

/**
 * The record at `key`, which `make` gives if nobody has yet. The maker holds a numbered lease beside the
 * key and keeps rewriting it. The others wait, and one of them takes the next number when the lease is
 * released or stops changing. Each times that by its own clock, so clocks need not agree. If a holder was
 * only slow, the work is done twice and the first record stands.
 */
export async function once<T>(
  store: Store,
  key: string,
  schema: z.ZodType<T>,
  make: () => Promise<T>,
  { signal, staleMs = 15_000 }: OnceOptions,
): Promise<T> {
  const leaseAt = (turn: number) => `${key}.lease-${turn}`;
  let turn = 0;
  let seen = { text: '', at: 0 };
  for (let waitMs = 20; ; waitMs = Math.min(waitMs * 1.5, staleMs / 15)) {
    // The lease is read first: a holder stores its record before it releases the lease.
    const text = (await store.get(leaseAt(turn)))?.toString();
    const known = await readRecord(store, key, schema);
    if (known) return known;
    if (text === undefined) {
      if (!(await store.putIfAbsent(leaseAt(turn), randomUUID()))) continue;
      await holding(store, leaseAt(turn), staleMs / 5, async () => commitRecord(store, key, await make()));
      continue;
    }
    if (text !== seen.text) seen = { text, at: performance.now() };
    const isOver = text === released || performance.now() - seen.at > staleMs;
    if (isOver || (await store.has(leaseAt(turn + 1)))) turn++;
    else await sleep(waitMs);
    signal.throwIfAborted();
  }
}

async function holding(
  store: Store,
  lease: string,
  everyMs: number,
  work: () => Promise<unknown>,
): Promise<void> {
  // A write that fails only lets the lease go stale.
  let written: Promise<unknown> = Promise.resolve();
  const write = (text: string) => {
    written = written.then(() => store.put(lease, text)).catch(() => undefined);
  };
  const renewal = setInterval(() => write(randomUUID()), everyMs);
  try {
    await work();
  } finally {
    clearInterval(renewal);
    write(released);
    await written;
  }
}
