import { type Env, openServices } from '../../adapters/services.js';
import { buildReport, type Report, type ReportView } from '../../domain/report/report.js';
import { readRun } from './read-run.js';

/** Reads the store alone, so it works on a run that is under way, and with no Temporal server. */
export async function report(runId: string, options: ReportView & { env?: Env } = {}): Promise<Report> {
  const services = await openServices(options.env);
  const { run, results } = await readRun(services, runId);
  const ending = await services.runs.ending(runId);
  return buildReport(run, results, { by: options.by, where: options.where, ending });
}
