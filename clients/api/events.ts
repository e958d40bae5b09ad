import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { Backend } from './context.js';
import { problemOf } from './problem.js';

const everyMs = 500;
/** Proxies drop a connection that stays silent. */
const keepAliveMs = 15_000;

export type Send = (event: string, data: unknown, id?: number) => Promise<void>;

/**
 * Calls `look` until it returns true. The pause between calls grows with the time that a call takes, to limit
 * the load.
 */
export function pollingStream(
  c: Context,
  { services, closing }: Backend,
  look: (send: Send) => Promise<boolean>,
): Response {
  c.header('x-accel-buffering', 'no');
  return streamSSE(c, async (stream) => {
    const send: Send = (event, data, id) =>
      stream.writeSSE({ event, data: JSON.stringify(data), id: id?.toString() });
    let greetedAt = 0;
    try {
      while (!stream.aborted && !closing.aborted) {
        const began = Date.now();
        if (began - greetedAt > keepAliveMs) {
          greetedAt = began;
          await stream.write(': waiting\n\n');
        }
        if (await look(send)) return;
        await sleep(Math.max(everyMs, 3 * (Date.now() - began)), undefined, { ref: false });
      }
    } catch (error) {
      await send('problem', problemOf(error, services.env));
    }
  });
}
