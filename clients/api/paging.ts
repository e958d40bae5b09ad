import { z } from 'zod';
import { InputError } from '../../domain/problems.js';
import type { Page } from './schemas.js';

export function pageQuery(usual: number, most: number) {
  return {
    limit: z.coerce.number().int().min(1).max(most).default(usual),
    cursor: z.string().optional().describe("The last page's `next`"),
  };
}

/** A cursor names the last item given, so items that arrive between two pages repeat or hide none of the others. */
export function paged<Item>(
  all: readonly Item[],
  { limit, cursor }: { limit: number; cursor?: string },
  keyOf: (item: Item) => string,
  matches: (item: Item) => boolean = () => true,
): Page<Item> {
  const after = cursor && Buffer.from(cursor, 'base64url').toString();
  const from = cursor ? all.findIndex((item) => keyOf(item) === after) + 1 : 0;
  if (cursor && from === 0)
    throw new InputError([{ field: 'cursor', message: 'is not from this list. Start again without it' }]);
  const rest = all.slice(from).filter(matches);
  const last = rest.length > limit ? rest[limit - 1] : undefined;
  return {
    items: rest.slice(0, limit),
    total: all.filter(matches).length,
    next: last === undefined ? null : Buffer.from(keyOf(last)).toString('base64url'),
  };
}
