import type { Services } from '../../adapters/services.js';
import type { Selection } from '../../domain/report/selection.js';

/** A run and its results as every report, comparison and export sees them. */
export async function readRun(services: Services, runId: string): Promise<Selection> {
  return { run: await services.runs.get(runId), results: await services.runs.results(runId) };
}
