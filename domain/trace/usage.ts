import { z } from 'zod';

const count = z.number().nonnegative();

/** Tokens as the provider billed them. `input` is the whole prompt, its cached parts included. */
export const tokens = z.object({ input: count, output: count, cacheRead: count, cacheWrite: count });

/** What a number of model calls used. */
export const usage = tokens.extend({
  calls: count,
  /** The part of `input` that an earlier call of the same conversation had already sent or produced. */
  replayed: count,
  /** Null when some call's price is unknown, which is not the same as free. */
  usd: count.nullable(),
  /** Where `usd` is null: how many calls have no price, and what the others cost. */
  unpriced: count.optional(),
  knownUsd: count.optional(),
  /** How many calls have their tokens estimated, because the provider reported none. */
  estimated: count.optional(),
});

export type Tokens = z.infer<typeof tokens>;
export type Usage = z.infer<typeof usage>;

export const noUsage: Usage = {
  calls: 0,
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  replayed: 0,
  usd: 0,
};

/** The least that was spent: all of it, where every call has a price. */
export function knownUsdOf({ usd, knownUsd }: Usage): number {
  return usd ?? knownUsd ?? 0;
}

export function addUsage(a: Usage, b: Usage): Usage {
  const known = knownUsdOf(a) + knownUsdOf(b);
  const unpricedIn = ({ usd, unpriced, calls }: Usage) => (usd === null ? (unpriced ?? calls) : 0);
  const estimated = (a.estimated ?? 0) + (b.estimated ?? 0);
  return {
    calls: a.calls + b.calls,
    input: a.input + b.input,
    output: a.output + b.output,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    replayed: a.replayed + b.replayed,
    ...(a.usd === null || b.usd === null
      ? { usd: null, knownUsd: known, unpriced: unpricedIn(a) + unpricedIn(b) }
      : { usd: known }),
    ...(estimated > 0 && { estimated }),
  };
}
