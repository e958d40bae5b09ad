import { withMountHashes } from '../../adapters/reruns/hash-mounts.js';
import { openServices, type Services } from '../../adapters/services.js';
import { type LoadOptions, loadSuite, type SuiteSource } from '../../adapters/suite-files/load-suite.js';
import type { Env } from '../../domain/env.js';
import type { Report } from '../../domain/report/report.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { checkPriced, checkSteering } from './check-limits.js';
import { checkRunId, createRun, newRecord } from './create-run.js';
import { dispatch, type ExecuteOptions, execute, hasClusterWorkers } from './execute.js';
import { type GateOptions, withStopping } from './until-decided.js';

export interface RunOptions extends ExecuteOptions, GateOptions, Omit<LoadOptions, 'runsHere'> {
  /** Made up from the suite's name and the time, by default. */
  id?: string;
  env?: Env;
}

/** Runs a suite and resolves with its report. Throws InputError, before anything is spent, for a wrong suite. */
export async function run(source: SuiteSource, options: RunOptions = {}): Promise<Report> {
  const services = await openServices(options.env);
  const runsHere = !(await hasClusterWorkers(services));
  const created = await createRun(services, await prepareRun(services, source, options, runsHere));
  return execute(services, created, options);
}

/** Leaves a suite for workers to run, and resolves with the run's id. */
export async function submit(source: SuiteSource, options: RunOptions = {}): Promise<string> {
  const services = await openServices(options.env);
  const created = await createRun(services, await prepareRun(services, source, options, false));
  await dispatch(services, created, options);
  return created.id;
}

/** The record of a run that is not yet in the store. */
export async function prepareRun(
  services: Services,
  source: SuiteSource,
  options: RunOptions,
  runsHere: boolean,
): Promise<RunRecord> {
  const { concurrency, maxUsd } = checkSteering(options);
  await checkRunId(services, options.id);
  const frozen = await withMountHashes(services, await loadSuite(source, services, { ...options, runsHere }));
  // In the record, so that they still hold when the run is resumed.
  const suite = {
    ...frozen.suite,
    concurrency: concurrency ?? frozen.suite.concurrency,
    maxUsd: maxUsd ?? frozen.suite.maxUsd,
  };
  await checkPriced(suite);
  const record = newRecord({
    ...frozen,
    suite,
    id: options.id,
    choices: { select: options.select, attempts: options.attempts, model: options.model },
  });
  return withStopping(services, record, options);
}
