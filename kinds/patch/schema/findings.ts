import { z } from 'zod';
import { labelIn } from '../../../domain/runs/labels.js';
import { dimension, level } from './settings.js';

/** What kept a listed test from counting. */
const testProblem = z.object({
  id: z.string(),
  list: z.enum(['failToPass', 'passToPass']),
  status: z.enum(['failed', 'skipped', 'missing']),
});

const count = z.object({ good: z.int(), of: z.int() });

const testFindings = z.object({
  failToPass: count,
  passToPass: count,
  /** The first few. */
  problems: z.array(testProblem),
  /** Tests and runner configuration where the agent's changes did not count. */
  setAside: z.array(z.string()),
});

const score = z.object({
  level,
  reason: z.string(),
  /** Each judge's own word, on the dimensions that judges decide. */
  votes: z.array(z.object({ judge: z.string(), level, reason: z.string() })).optional(),
});

/** How far the agent got with something that the reference changes. `untraced`: not changed, and no trace says more. */
export const funnelStep = z.enum(['unseen', 'surfaced', 'read', 'changed', 'untraced']);
const funnelEntry = z.object({ path: z.string(), symbol: z.string().optional(), step: funnelStep });

export const failureCause = z.enum(['retrieval', 'scope', 'reasoning']);
export const patchFlag = z.enum(['new_abstraction', 'tests_added_not_updated', 'skipped_search']);

export const patchFindings = z.object({
  kind: z.literal('patch'),
  /** The first few paths that the agent changed. */
  changed: z.array(z.string()).default([]),
  tests: testFindings.optional(),
  rubric: z.partialRecord(dimension, score).default({}),
  /** The dimensions that the suite adds. */
  ownRubric: z.record(z.string(), score).optional(),
  /** The files (no `symbol`) and the functions and types that the reference changes. */
  funnel: z.array(funnelEntry).default([]),
  /** Of a failed attempt, where the diff and the trace can tell. */
  cause: failureCause.optional(),
  label: labelIn(failureCause),
  flags: z.array(z.object({ flag: patchFlag, detail: z.string() })).default([]),
});

export type TestProblem = z.infer<typeof testProblem>;
export type TestFindings = z.infer<typeof testFindings>;
export type Score = z.infer<typeof score>;
export type FunnelStep = z.infer<typeof funnelStep>;
export type FunnelEntry = z.infer<typeof funnelEntry>;
export type FailureCause = z.infer<typeof failureCause>;
export type PatchFlag = z.infer<typeof patchFlag>;
export type PatchFindings = z.infer<typeof patchFindings>;
export type Rubric = PatchFindings['rubric'];
