/** People's tags for failed attempts. They lie beside the results, which never change. */

import { type AttemptRef, attemptName } from '../../domain/orchestration/attempt-ref.js';
import { type Label, label, labelled } from '../../domain/runs/labels.js';
import type { AttemptResult } from '../../domain/runs/result.js';
import { keys } from './keys.js';
import { readEach, readRecord } from './records.js';
import type { Store } from './store.js';

export function putLabel(store: Store, runId: string, record: Label): Promise<void> {
  return store.put(keys.label({ runId, ...record }), JSON.stringify(record));
}

export function readLabel(store: Store, ref: AttemptRef): Promise<Label | undefined> {
  return readRecord(store, keys.label(ref), label);
}

export function deleteLabel(store: Store, ref: AttemptRef): Promise<void> {
  return store.delete(keys.label(ref));
}

export async function withLabels(
  store: Store,
  runId: string,
  results: AttemptResult[],
): Promise<AttemptResult[]> {
  const records = await readEach(store, await store.list(keys.labels(runId)), label);
  const labels = new Map(records.map((record) => [attemptName(record), record]));
  return results.map((result) => labelled(result, labels.get(attemptName(result))));
}
