import { z } from 'zod';
import type { AttemptResult } from '../runs/result.js';
import { stop } from '../trace/events.js';
import { groupBy } from './group.js';

/** Attempts that were left out of the rate for one reason. */
export const leftOutGroup = z.object({
  outcome: z.enum(['error', 'unscored']),
  reason: z.string().describe("The first attempt's words for it"),
  attempts: z.int(),
  cases: z.array(z.string()),
});

export const stopGroup = stop.omit({ detail: true, lastReply: true }).extend({ attempts: z.int() });

export type LeftOutGroup = z.infer<typeof leftOutGroup>;
export type StopGroup = z.infer<typeof stopGroup>;

export function leftOutGroups(results: readonly AttemptResult[]): LeftOutGroup[] {
  return leftOutGroup.shape.outcome.options.flatMap((outcome) => {
    const leftOut = results.filter((result) => result.outcome === outcome);
    return commonestFirst(leftOut, gist).map((group) => ({
      outcome,
      reason: group[0]?.reason ?? '',
      attempts: group.length,
      cases: [...new Set(group.map((result) => result.case))],
    }));
  });
}

export function stopGroups(results: readonly AttemptResult[]): StopGroup[] {
  const stops = results.flatMap((result) => result.stop ?? []);
  return commonestFirst(stops, ({ reason, budget }) => `${reason} ${budget}`).flatMap(([first, ...rest]) =>
    first ? { reason: first.reason, budget: first.budget, attempts: rest.length + 1 } : [],
  );
}

function commonestFirst<Item>(items: Item[], keyOf: (item: Item) => string): Item[][] {
  return [...groupBy(items, keyOf).values()].sort((a, b) => b.length - a.length);
}

/** A reason without what varies within one fault: the case's id, ports, hashes, temporary paths. Statuses stay. */
function gist(result: AttemptResult): string {
  return result.reason
    .split(/[\s"'():,]+/)
    .map((word) => (word === result.case || /\d{4}|[0-9a-f]{7}|\/tmp\//.test(word) ? '*' : word))
    .join(' ');
}
