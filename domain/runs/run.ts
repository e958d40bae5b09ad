import { z } from 'zod';
import { explainPlan } from '../explain/records.js';
import { fork } from '../forks/fork.js';
import { kindName } from '../kinds.js';
import { contentHash, handle } from '../suite/fields.js';
import { storedSuite } from '../suite/suite.js';
import { suiteChoices } from './choices.js';
import { decision, untilDecided } from './until-decided.js';

/** A case as a run lists it. The case itself is the blob. */
export const caseEntry = z.object({
  id: z.string(),
  kind: kindName,
  labels: z.record(z.string(), z.string()),
  blob: contentHash,
});

const todoEntry = z.object({
  case: z.string(),
  variant: z.string(),
  attempt: z.int(),
  /** The run that holds this attempt's evidence, where it is only to be graded again. */
  from: handle.optional(),
});

/** Written once, when the run is submitted. */
export const runRecord = z.object({
  format: z.literal(1),
  id: handle,
  createdAt: z.iso.datetime(),
  suite: z.lazy(storedSuite),
  /** The file that the suite was read from, if there was one. */
  suiteFile: z.string().optional(),
  cases: z.array(caseEntry),
  /** What a reader of the report must know, found when the suite was loaded. */
  caveats: z.array(z.string()).default([]),
  /** Mounts are not frozen. These hashes, by absolute path, let a rerun see that one has changed. */
  mounts: z.record(z.string(), contentHash).optional(),
  /** Set where the results came from another harness, so there is nothing to resume or rerun. */
  importedFrom: z.string().optional(),
  parent: z.object({ runId: handle, how: z.string() }).optional(),
  campaign: handle.optional(),
  /** What the command chose over the suite's file, so that a rerun reads the file in the same way. */
  choices: suiteChoices.optional(),
  /** All that a rerun makes itself. Any other run makes every attempt of its suite. */
  todo: z.array(todoEntry).optional(),
  /** The blob of the results that a rerun keeps from its parent. */
  inheritance: contentHash.optional(),
  /** `fair`: cases are taken in a seeded random order, so that a part of the run is a fair sample of it. */
  order: z.literal('fair').optional(),
  /** Set where the run stops at the first look that decides its gate. */
  untilDecided: untilDecided.optional(),
  /** Set where its attempts go on from those of its parent. */
  fork: fork.optional(),
  /** Set where it explains its parent's failures. Its `todo` tries the remedies, and its stages search for steps. */
  explain: explainPlan.optional(),
});

/** Written each time a run's workflow ends. A run without one is under way, or was interrupted. */
export const runEnding = z.object({
  format: z.literal(1),
  state: z.enum(['finished', 'cancelled', 'stopped']),
  reason: z.string().optional(),
  at: z.iso.datetime(),
  /** Of a finished run that has `untilDecided`. */
  decision: decision.optional(),
});

/** The limits that an operator last set. They replace the suite's for the rest of the run. */
export const runSteering = z.object({
  format: z.literal(1),
  concurrency: z.int(),
  maxUsd: z.number().optional(),
});

export type RunLimits = Omit<z.infer<typeof runSteering>, 'format'>;
export type CaseEntry = z.infer<typeof caseEntry>;
export type TodoEntry = z.infer<typeof todoEntry>;
export type RunRecord = z.infer<typeof runRecord>;
export type RunEnding = z.infer<typeof runEnding>;

/** All that loading a suite gives: enough to make a run. */
export type FrozenSuite = Pick<RunRecord, 'suite' | 'suiteFile' | 'cases' | 'caveats' | 'mounts'>;

export function plannedAttempts({ suite, cases }: FrozenSuite): number {
  return cases.length * suite.variants.length * suite.attempts;
}

/** A run with a cap may never finish, so it gives up the quickest order for a fair one. */
export function orderFor({ maxUsd }: Pick<RunLimits, 'maxUsd'>): RunRecord['order'] {
  return maxUsd === undefined ? undefined : 'fair';
}
