import type { z } from 'zod';
import type { AttemptResult } from '../runs/result.js';
import type { RunRecord } from '../runs/run.js';
import type { Block } from './blocks.js';

/** A case kind's part of a report. */
export interface Analysis<T> {
  schema: z.ZodType<T>;
  /** Gets the results of its own kind's cases. Undefined when it has nothing to say. */
  compute(run: RunRecord, results: AttemptResult[]): T | undefined;
  blocks(analysis: T): Block[];
}
