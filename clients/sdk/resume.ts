import { openServices, type Services } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import { ConflictError } from '../../domain/problems.js';
import type { Report } from '../../domain/report/report.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { checkPriced, checkSteering } from './check-limits.js';
import { dispatch, type ExecuteOptions, execute } from './execute.js';
import { readReport } from './report.js';

export type ResumeOptions = ExecuteOptions & { env?: Env };

/** Makes the attempts that a run still lacks, and tries its errors again. It needs only the store. */
export async function resume(runId: string, options: ResumeOptions = {}): Promise<Report> {
  const services = await openServices(options.env);
  const run = await resumable(services, runId, options);
  return (await isDecided(services, runId))
    ? readReport(services, runId, {})
    : execute(services, run, options);
}

/** The same, left for workers to do. */
export async function resubmit(runId: string, options: ResumeOptions = {}): Promise<void> {
  const services = await openServices(options.env);
  const run = await resumable(services, runId, options);
  if (!(await isDecided(services, runId))) await dispatch(services, run, options);
}

/** A pass or a regression stands. Trying errors again after it would be a look that the intervals do not allow for. */
async function isDecided({ runs }: Services, runId: string): Promise<boolean> {
  const decision = (await runs.ending(runId))?.decision;
  return decision !== undefined && decision.verdict !== 'inconclusive';
}

async function resumable({ runs }: Services, runId: string, options: ResumeOptions): Promise<RunRecord> {
  const { maxUsd } = checkSteering(options);
  const run = await runs.get(runId);
  if (run.importedFrom)
    throw new ConflictError(`The run ${runId} was imported, so there is nothing to resume.`);
  await checkPriced({ ...run.suite, maxUsd });
  return run;
}
