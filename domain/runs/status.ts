import { z } from 'zod';
import type { Tally } from '../orchestration/contract.js';
import { runRecord } from './run.js';

const tally = z.object({
  planned: z.int(),
  pass: z.int(),
  fail: z.int(),
  error: z.int(),
  unscored: z.int(),
  usd: z.number().describe('What this run has paid, as far as prices are known'),
}) satisfies z.ZodType<Tally>;

/** An activity that is scheduled or running. */
const pendingStep = z.object({
  workflowId: z.string(),
  activityId: z.string(),
  name: z.string(),
  worker: z.string().optional().describe('Missing until a worker has taken it'),
  doing: z.string().optional().describe('What it last said it was doing or waiting for'),
});

export const runStatus = z.object({
  runId: z.string(),
  suite: z.string(),
  ...runRecord.pick({ createdAt: true, parent: true, campaign: true }).shape,
  isFork: z.boolean().optional().describe('It was made by fork or explain, so it cannot be rerun'),
  state: z
    .enum(['running', 'paused', 'waiting', 'interrupted', 'finished', 'cancelled', 'stopped'])
    .describe('waiting: no worker serves its queue. interrupted: it goes on only when resumed'),
  reason: z.string().optional(),
  tally,
  timeLeftMs: z.number().nullable().describe('At the pace so far'),
  concurrency: z.int(),
  maxUsd: z.number().optional(),
  steps: z.array(pendingStep).describe('Those of the run itself, and of up to 100 attempts'),
  uiUrl: z.string().optional().describe("The run in Temporal's UI"),
});

export type PendingStep = z.infer<typeof pendingStep>;
export type RunStatus = z.infer<typeof runStatus>;

export function doneOf({ pass, fail, error, unscored }: Tally): number {
  return pass + fail + error + unscored;
}

/** Null until an attempt has ended to go by. */
export function timeLeftMs(now: Tally, recent: { done: number; ms: number }): number | null {
  return recent.done > 0 ? Math.round(((now.planned - doneOf(now)) * recent.ms) / recent.done) : null;
}
