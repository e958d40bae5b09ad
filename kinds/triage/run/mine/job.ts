import { z } from 'zod';
import type { Routing } from '../../../../domain/orchestration/contract.js';
import { handle } from '../../../../domain/suite/fields.js';
import { storedSuite } from '../../../../domain/suite/suite.js';
import { usage } from '../../../../domain/trace/usage.js';
import { triageCase, writtenCard } from '../../schema/case.js';

/** What one `retrial mine` works on. It is a blob, and Temporal carries its hash. */
export const miningJob = z.object({
  format: z.literal(1),
  /** Jobs with the same id share the model's work. */
  id: handle,
  createdAt: z.iso.datetime(),
  suite: z.lazy(storedSuite),
  /** A name from the suite's models. */
  model: z.string(),
  threads: z.array(z.string()),
  /** Those that the suite already has. */
  cards: z.array(triageCase),
});

const rejection = z.object({
  thread: z.string(),
  reason: z.enum(['unconfirmed', 'no_card', 'no_evidence', 'stale_evidence', 'duplicate', 'error']),
  detail: z.string(),
});

/** A card that has passed its checks. `fingerprint` stands for the rows and lines that its evidence is in. */
const find = z.object({ thread: z.string(), card: writtenCard, fingerprint: z.string().optional() });

/** What became of one thread. */
export const miningOutcome = z.object({
  format: z.literal(1),
  result: z.union([find, rejection]),
  /** As it stood when the thread was settled. The journal may have been billed more since. */
  usage,
  /** Where the model's work is. A worker of 0.1.0 does not say. */
  journal: z.object({ runId: handle, case: z.string(), variant: z.string(), attempt: z.int() }).optional(),
});

export interface MineInput {
  /** The hash of the job. */
  job: string;
  threads: number;
  concurrency: number;
  routing: Routing;
  maxUsd?: number;
  /** Set when the workflow continues as new. */
  from?: number;
  spentUsd?: number;
}

export type MiningJob = z.infer<typeof miningJob>;
export type Rejection = z.infer<typeof rejection>;
export type Find = z.infer<typeof find>;
export type MiningOutcome = z.infer<typeof miningOutcome>;
