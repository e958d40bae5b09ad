import { openServices, type Services } from '../../adapters/services.js';
import { keys } from '../../adapters/store/keys.js';
import { readRecord } from '../../adapters/store/records.js';
import type { SuiteSource } from '../../adapters/suite-files/load-suite.js';
import { type Forecast, forecastOf } from '../../domain/runs/forecast.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { timings } from '../../domain/runs/timings.js';
import { prepareRun, type RunOptions } from './run.js';

/** The attempts, time and cost that `run` would take. It records no run, and needs no key and no server. */
export async function estimate(source: SuiteSource, options: RunOptions = {}): Promise<Forecast> {
  const services = await openServices(options.env);
  return estimateRecord(services, await prepareRun(services, source, options, false));
}

export async function estimateRecord({ store }: Services, run: RunRecord): Promise<Forecast> {
  return forecastOf(run, await readRecord(store, keys.timings(run.suite.name), timings));
}
