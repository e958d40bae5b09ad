import { z } from 'zod';
import { attemptResult } from '../runs/result.js';
import { caseEntry } from '../runs/run.js';

/** What a reader needs beside an attempt's trace. */
export const attemptDetail = z.object({
  runId: z.string(),
  ...attemptResult.pick({ case: true, variant: true, attempt: true }).shape,
  ...caseEntry.pick({ kind: true, labels: true }).shape,
  result: attemptResult.nullable().describe('Null until the attempt has ended'),
  forkedFrom: z
    .object({ runId: z.string(), variant: z.string(), attempt: z.int(), at: z.int() })
    .optional()
    .describe('The attempt whose first `at` model calls it kept'),
  onlyFromStart: z.string().optional().describe('Why it can be forked only at 0'),
  task: z.string().optional().describe('What the agent was asked, where the case holds it'),
  patch: z.string().optional().describe("The agent's diff, once it has finished"),
  reference: z.string().optional().describe('The known fix, a diff'),
});

export type AttemptDetail = z.infer<typeof attemptDetail>;
