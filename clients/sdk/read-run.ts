import type { Services } from '../../adapters/services.js';
import { readLabel, withLabels } from '../../adapters/store/labels.js';
import { kindNamed } from '../../domain/kinds.js';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import type { Selection } from '../../domain/report/selection.js';
import { labelled } from '../../domain/runs/labels.js';
import type { Ledger } from '../../domain/runs/ledger.js';
import { caseNamed } from '../../domain/runs/lookup.js';
import { type AttemptResult, isRetried } from '../../domain/runs/result.js';
import { eventsOf } from '../../domain/trace/events.js';

/** A run and its results as every report, comparison and export sees them. */
export async function readRun(services: Services, runId: string): Promise<Selection & Ledger> {
  const { runs, store } = services;
  const { results, unfinished } = await runs.ledger(runId);
  return { run: await runs.get(runId), results: await withLabels(store, runId, results), unfinished };
}

/** One result, as `readRun` would give it, except that an error which is being tried again is no result yet. */
export async function readResult(services: Services, ref: AttemptRef): Promise<AttemptResult | undefined> {
  const { runs, store } = services;
  const result = await runs.result(ref);
  const mayBeRetried = result?.outcome === 'error' && !(await runs.ending(ref.runId));
  if (!result || (mayBeRetried && isRetried(result, await runs.trace(ref)))) return undefined;
  return labelled(await runs.withLateCalls(ref.runId, result), await readLabel(store, ref));
}

/** The diff that an agent left, once it has finished, where its kind of case has one. */
export async function readPatch({ runs, blobs }: Services, ref: AttemptRef): Promise<string | undefined> {
  const { diff } = kindNamed(caseNamed(await runs.get(ref.runId), ref.case).kind).schema;
  if (!diff) return undefined;
  const finished = eventsOf(await runs.trace(ref), 'finished').at(-1);
  return finished && blobs.text(diff.blobIn(finished.evidence));
}
