import type { Services } from '../../adapters/services.js';
import { readLabel, withLabels } from '../../adapters/store/labels.js';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import { patchEvidence } from '../../kinds/patch/schema/evidence.js';
import type { Selection } from '../../domain/report/selection.js';
import type { Ledger } from '../../domain/runs/ledger.js';
import type { AttemptResult } from '../../domain/runs/result.js';
import { eventsOf } from '../../domain/trace/events.js';
import { labelled } from '../../domain/runs/labels.js';

/** A run and its results as every report, comparison and export sees them. */
export async function readRun(services: Services, runId: string): Promise<Selection & Ledger> {
  const { runs, store } = services;
  const { results, unfinished } = await runs.ledger(runId);
  return { run: await runs.get(runId), results: await withLabels(store, runId, results), unfinished };
}

/** One result, as `readRun` would give it. */
export async function readResult(services: Services, ref: AttemptRef): Promise<AttemptResult | undefined> {
  const result = await services.runs.result(ref);
  return result && labelled(result, await readLabel(services.store, ref));
}

/** The diff of a patch attempt, once its agent has finished. */
export async function readPatch({ runs, blobs }: Services, ref: AttemptRef): Promise<string | undefined> {
  const finished = eventsOf(await runs.trace(ref), 'finished').at(-1);
  return finished && blobs.text(patchEvidence.parse(finished.evidence).patch);
}
