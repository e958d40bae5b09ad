import { parse, resolve } from 'node:path';
import pMap from 'p-map';
import { openServices } from '../../../adapters/services.js';
import { storeConcurrency } from '../../../adapters/store/records.js';
import { checked } from '../../../clients/sdk/checked.js';
import { checkRunId, createRun } from '../../../clients/sdk/create-run.js';
import { report } from '../../../clients/sdk/report.js';
import type { Env } from '../../../domain/env.js';
import type { Report } from '../../../domain/report/report.js';
import { storedSuite } from '../../../domain/suite/suite.js';
import { opsCase } from '../schema/case.js';
import { importCaveat, importedRun } from './bench/imported.js';
import { readResultRows } from './result-rows.js';

/** Makes a run of k8s-ai-bench's results: what `analyze` printed as JSON or JSONL, or an output folder. */
export async function importK8sResults(
  path: string,
  options: { id?: string; env?: Env } = {},
): Promise<Report> {
  const services = await openServices(options.env);
  await checkRunId(services, options.id);
  const { variants, results, attempts } = importedRun(await readResultRows(path), new Date().toISOString());
  const suite = checked(storedSuite(), {
    ...{ name: 'k8s-ai-bench', cases: path, variants, extraAttempts: 0, folder: resolve() },
    attempts,
  });
  const entryOf = async (id: string) => {
    const blob = await services.blobs.putJson(opsCase.parse({ kind: 'ops', id }));
    return { id, kind: 'ops' as const, labels: {}, blob };
  };
  const pace = { concurrency: storeConcurrency };
  const cases = await pMap([...new Set(results.map((result) => result.case))].sort(), entryOf, pace);
  const importedFrom = `k8s-ai-bench (${parse(resolve(path)).base})`;
  const run = await createRun(services, {
    id: options.id,
    suite,
    cases,
    caveats: [importCaveat],
    importedFrom,
  });
  await pMap(results, (result) => services.runs.putResult(run.id, result), pace);
  await services.runs.end(run.id, { state: 'finished' });
  return report(run.id, { env: services.env });
}
