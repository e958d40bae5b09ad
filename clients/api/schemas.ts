/** What the API takes and gives beyond the domain's own schemas. */
import { z } from 'zod';
import { attemptResult } from '../../domain/runs/result.js';
import { runStatus } from '../../domain/runs/status.js';
import { traceEvent } from '../../domain/trace/events.js';

/** RFC 9457. */
export const problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string(),
    problems: z
      .array(
        z.object({
          message: z.string(),
          file: z.string().optional(),
          line: z.int().optional(),
          field: z.string().optional(),
          fix: z.string().optional(),
        }),
      )
      .optional(),
  })
  .meta({ id: 'Problem' });

export const session = z.object({
  readOnly: z.boolean(),
  version: z.string(),
  uiUrl: z.string().optional().describe("Temporal's UI"),
});

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({
    items: z.array(item),
    total: z.int(),
    next: z.string().nullable().describe('The cursor of the next page'),
  });
}

const attemptId = attemptResult.pick({ case: true, variant: true, attempt: true });

export const liveStatus = runStatus
  .extend({
    importedFrom: z.string().optional(),
    running: z.array(attemptId).describe('Up to 100 of the attempts under way'),
  })
  .meta({ id: 'RunStatus' });

export const runPage = pageOf(liveStatus);
export const namedResult = attemptResult.meta({ id: 'AttemptResult' });
export const attemptPage = pageOf(namedResult);

/** The generator cannot follow the recursion of `z.json()`, which says no more here than `unknown` does. */
const describedEvents = traceEvent.options.map((event) =>
  'facts' in event.shape
    ? (event as z.ZodObject).extend({ facts: z.record(z.string(), z.unknown()).optional() })
    : event,
);

export const tracePage = pageOf(z.union(describedEvents).meta({ id: 'TraceEvent' }));

export type ApiProblem = z.infer<typeof problem>;
export type Session = z.infer<typeof session>;
export type LiveStatus = z.infer<typeof liveStatus>;
export type Page<Item> = { items: Item[]; total: number; next: string | null };
