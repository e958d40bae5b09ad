import pMap from 'p-map';
import { storeConcurrency } from '../../../adapters/store/records.js';
import { InputError } from '../../../domain/problems.js';
import { variantOf } from '../../../domain/report/selection.js';
import { listOf, plural } from '../../../domain/report/text.js';
import { jsonLines } from '../../render/json.js';
import { readPatch } from '../read-run.js';
import type { Exported, ExportSource } from './formats.js';

/** SWE-bench's harness takes one patch for each instance, so this is one attempt of one variant. */
export async function swebenchPredictions(source: ExportSource): Promise<Exported> {
  const { services, run, attempt = 1 } = source;
  const variant = variantOf(run, source.variant, '--variant').id;
  const cases = run.cases.filter(({ kind }) => kind === 'patch');
  if (cases.length === 0) throw new InputError(`Run ${run.id} has no patch cases, so it has no predictions.`);
  const rows = await pMap(
    cases,
    async ({ id }) => ({
      instance_id: id,
      model_name_or_path: variant,
      model_patch: await readPatch(services, { runId: run.id, case: id, variant, attempt }),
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
