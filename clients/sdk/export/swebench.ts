import { isUtf8 } from 'node:buffer';
import pMap from 'p-map';
import { openSnapshot } from '../../../adapters/git/snapshot.js';
import { asUtf8Patch } from '../../../adapters/git/utf8-patch.js';
import type { Services } from '../../../adapters/services.js';
import { storeConcurrency } from '../../../adapters/store/records.js';
import { kindNamed } from '../../../domain/kinds.js';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import { InputError } from '../../../domain/problems.js';
import { variantOf } from '../../../domain/report/selection.js';
import { listOf, plural } from '../../../domain/report/text.js';
import type { CaseEntry } from '../../../domain/runs/run.js';
import { eventsOf } from '../../../domain/trace/events.js';
import { jsonLines } from '../../render/json.js';
import type { Exported, ExportSource } from './exporter.js';

/** SWE-bench's harness takes one patch for each instance, so this is one attempt of one variant. */
export async function swebenchPredictions(source: ExportSource): Promise<Exported> {
  const { services, run, attempt = 1 } = source;
  const variant = variantOf(run, source.variant, '--variant').id;
  const cases = run.cases.filter(({ kind }) => kindNamed(kind).schema.diff);
  if (cases.length === 0) throw new InputError(`Run ${run.id} has no patch cases, so it has no predictions.`);
  const rows = await pMap(
    cases,
    async (entry) => ({
      instance_id: entry.id,
      model_name_or_path: variant,
      model_patch: await patchText(services, entry, { runId: run.id, case: entry.id, variant, attempt }),
    }),
    { concurrency: storeConcurrency },
  );
  const lacking = rows.filter((row) => row.model_patch === undefined).map((row) => row.instance_id);
  const warning = `No prediction for ${plural(lacking.length, 'case')} where the agent did not finish`;
  return {
    text: jsonLines(rows.filter((row) => row.model_patch !== undefined)),
    warnings: lacking.length > 0 ? [`${warning}: ${listOf(lacking, 5)}.`] : [],
  };
}

/** Undefined until the agent has finished. */
async function patchText(services: Services, entry: CaseEntry, ref: AttemptRef): Promise<string | undefined> {
  const finished = eventsOf(await services.runs.trace(ref), 'finished').at(-1);
  const { diff } = kindNamed(entry.kind).schema;
  if (!finished || !diff) return undefined;
  const patch = await services.blobs.get(diff.blobIn(finished.evidence));
  if (isUtf8(patch)) return new TextDecoder().decode(patch);
  const snapshot = diff.baseOf(await services.runs.case(entry));
  return asUtf8Patch(await openSnapshot(snapshot, services), patch);
}
