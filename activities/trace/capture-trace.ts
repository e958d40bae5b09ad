import { readTrace, writeTrace } from '../../adapters/store/journal.js';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import type { ActivityContext } from '../context.js';

/** Gathers the journal's many objects into one trace.jsonl. */
export async function captureTrace({ services: { store } }: ActivityContext, ref: AttemptRef): Promise<void> {
  await writeTrace(store, ref, await readTrace(store, ref));
}
