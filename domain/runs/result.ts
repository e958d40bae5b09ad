import { z } from 'zod';
import { findings } from '../kinds.js';
import { stop, type TraceEvent } from '../trace/events.js';
import { usage } from '../trace/usage.js';
import { scores } from './scores.js';

/** `pass` and `fail` make the rate. `error` is the harness's fault; `unscored` had no grader to decide. */
export const outcome = z.enum(['pass', 'fail', 'error', 'unscored']);

export const attemptResult = z.object({
  format: z.literal(1),
  case: z.string(),
  variant: z.string(),
  attempt: z.int().min(1),
  outcome,
  /** One line on why. */
  reason: z.string(),
  stop: stop.optional(),
  /** Made to tell flaky from broken, or chosen for having failed. It stays out of the rates. */
  extra: z.boolean().default(false),
  findings: findings.optional(),
  scores: scores.optional(),
  caveats: z.array(z.string()).default([]),
  agent: usage,
  /** `agent`, by the names of the variant's `models`. */
  byModel: z.record(z.string(), usage).optional(),
  judge: usage,
  toolCalls: z.int(),
  tries: z.int(),
  /** The agent's own time. */
  ms: z.number(),
  waitedMs: z.number(),
  finishedAt: z.iso.datetime(),
  /** The run that made and paid for this attempt, where it was an earlier one. */
  inheritedFrom: z.string().optional(),
  /** The agent's work is inherited, but this run graded it and paid the judge. */
  regraded: z.boolean().optional(),
});

export type Outcome = z.infer<typeof outcome>;
export type AttemptResult = z.infer<typeof attemptResult>;

/** A grader's word on an attempt. */
export type Grade = Pick<AttemptResult, 'reason' | 'findings' | 'scores'> & {
  outcome: Exclude<Outcome, 'error'>;
};

/** Whether the result is an error that the attempt has gone on from, as it does when its run is resumed. */
export function isRetried(result: AttemptResult | undefined, trace: readonly TraceEvent[]): boolean {
  return (
    result?.outcome === 'error' &&
    trace.some(({ type, at }) => type !== 'late_call' && at > result.finishedAt)
  );
}
