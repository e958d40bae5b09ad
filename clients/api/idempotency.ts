import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import type { Services } from '../../adapters/services.js';
import { keys, sha256 } from '../../adapters/store/keys.js';
import { commitRecord, readRecord } from '../../adapters/store/records.js';
import { contentHash } from '../../domain/suite/fields.js';

const claim = z.object({
  format: z.literal(1),
  request: contentHash,
  decision: contentHash,
  done: z.boolean().optional(),
});

export const idempotencyHeaders = z.object({
  'idempotency-key': z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe('A repeat with the same key does nothing twice'),
});

/**
 * Decides once for each key what a request will do. `decide` must start nothing. Its answer is stored with the
 * key in one conditional write, so a repeat, a rival server or a server that restarts midway all carry out the same.
 */
export async function decideOnce<T>(
  c: Context,
  { store, blobs }: Services,
  schema: z.ZodType<T>,
  decide: () => Promise<T>,
): Promise<T> {
  const key = c.req.header('idempotency-key');
  if (key === undefined) return decide();
  const request = sha256(`${c.req.path} ${await c.req.text()}`);
  const claimed = () => readRecord(store, keys.request(key), claim);
  if (!(await claimed())) {
    try {
      await commitRecord(store, keys.request(key), {
        format: 1,
        request,
        decision: await blobs.putJson(await decide()),
      });
    } catch (error) {
      // A concurrent copy of this same request may just have taken the id, which is then no conflict.
      if (!(await claimed())) throw error;
    }
  }
  const standing = await claimed();
  if (standing?.request === request) return blobs.json(standing.decision, schema);
  throw new HTTPException(422, { message: 'This Idempotency-Key was already used for a different request.' });
}

/**
 * Carries out what `decideOnce` decided, unless an earlier request got to the end of it. `act` must be safe to
 * repeat at once. A late repeat is not: it would bring back a campaign that has since been deleted.
 */
export async function actOnce(c: Context, { store }: Services, act: () => Promise<unknown>): Promise<void> {
  const key = c.req.header('idempotency-key');
  const standing = key === undefined ? undefined : await readRecord(store, keys.request(key), claim);
  if (standing?.done) return;
  await act();
  if (key !== undefined) await store.put(keys.request(key), JSON.stringify({ ...standing, done: true }));
}
