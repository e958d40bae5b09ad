import { openServices } from '../../adapters/services.js';
import type { Blobs } from '../../adapters/store/blobs.js';
import type { Env } from '../../domain/env.js';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import { InputError, NotFoundError } from '../../domain/problems.js';
import { listOf } from '../../domain/report/text.js';
import { attemptNamed } from '../../domain/runs/lookup.js';
import type { AttemptResult } from '../../domain/runs/result.js';
import { contentHash } from '../../domain/suite/fields.js';
import { eventsOf, type TraceEvent } from '../../domain/trace/events.js';
import { readResult } from './read-run.js';

export interface Trace extends AttemptRef {
  events: TraceEvent[];
  /** The texts that the attempt left to be graded, such as its diff, by name. */
  left: Record<string, string>;
  /** Missing while the attempt is under way. */
  result?: AttemptResult;
}

export interface TraceOptions {
  case: string;
  /** Needed only where the run has several. */
  variant?: string;
  /** From 1, which is the default. */
  attempt?: number;
  env?: Env;
}

/** Every prompt, reply, tool call and result of one attempt, so far. */
export async function trace(runId: string, options: TraceOptions): Promise<Trace> {
  const services = await openServices(options.env);
  const { runs, blobs } = services;
  const run = await runs.get(runId);
  const variants = run.suite.variants.map(({ id }) => id);
  const variant = options.variant ?? (variants.length === 1 ? variants[0] : undefined);
  if (variant === undefined) throw new InputError(`Name one of the run's variants: ${listOf(variants, 10)}`);
  const ref = attemptNamed(run, { case: options.case, variant, attempt: options.attempt ?? 1 });
  const result = await readResult(services, ref);
  const events = await runs.trace(ref);
  if (result || events.length > 0) return { ...ref, events, left: await textsLeft(events, blobs), result };
  throw new NotFoundError(`Attempt ${ref.attempt} of ${ref.variant} on ${ref.case} has not been made.`);
}

/** Evidence names a long text by its hash in the store. */
async function textsLeft(events: TraceEvent[], blobs: Blobs): Promise<Record<string, string>> {
  const left: Record<string, string> = {};
  for (const [name, value] of Object.entries(eventsOf(events, 'finished').at(-1)?.evidence ?? {})) {
    if (typeof value === 'string')
      left[name] = contentHash.safeParse(value).success ? await blobs.text(value) : value;
  }
  return left;
}
