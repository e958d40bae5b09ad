import { z } from 'zod';
import { attemptResult } from '../runs/result.js';
import { caseEntry } from '../runs/run.js';
import { runStatus } from '../runs/status.js';

/** What a reader needs beside an attempt's trace. */
export const attemptDetail = z.object({
  runId: z.string(),
  ...attemptResult.pick({ case: true, variant: true, attempt: true }).shape,
  ...caseEntry.pick({ kind: true, labels: true }).shape,
  result: attemptResult
    .nullable()
    .describe('Null until the attempt has ended, and while an error is tried again'),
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

/** With what only a server knows. An export has neither field. */
export const shownAttempt = attemptDetail.extend({
  uiUrl: z.string().optional().describe("Its own workflow in Temporal's UI, where it has one"),
  runState: runStatus.shape.state
    .exclude(['paused'])
    .optional()
    .describe(
      'Of its run, while it has no result. A paused run goes on with the attempts under way, so it is running',
    ),
});

export type ShownAttempt = z.infer<typeof shownAttempt>;
