import { openServices, type Services } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import { buildReport, type Report, type ReportView } from '../../domain/report/report.js';
import { readRun } from './read-run.js';

/** Reads the store alone, so it works on a run that is under way, and with no Temporal server. */
export async function report(runId: string, options: ReportView & { env?: Env } = {}): Promise<Report> {
  return readReport(await openServices(options.env), runId, { by: options.by, where: options.where });
}

export async function readReport(services: Services, runId: string, view: ReportView): Promise<Report> {
  // Read first, so that a report which says the run has ended has all of its results.
  const ending = await services.runs.ending((await services.runs.get(runId)).id);
  const { run, results, unfinished } = await readRun(services, runId);
  return buildReport(run, results, { ...view, ending, unfinished });
}
