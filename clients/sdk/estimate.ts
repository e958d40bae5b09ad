import pMap from 'p-map';
import { z } from 'zod';
import { openServices, type Services } from '../../adapters/services.js';
import { UnsavedBlobs } from '../../adapters/store/blobs.js';
import { keys } from '../../adapters/store/keys.js';
import { readRecord, storeConcurrency, unlessDamaged } from '../../adapters/store/records.js';
import { Runs } from '../../adapters/store/runs.js';
import type { SuiteSource } from '../../adapters/suite-files/load-suite.js';
import { gateRules } from '../../domain/report/gate-rules.js';
import { contendersOf } from '../../domain/report/selection.js';
import { type Forecast, forecastOf } from '../../domain/runs/forecast.js';
import { type OutlookQuestion, outlookOf } from '../../domain/runs/outlook.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { timings } from '../../domain/runs/timings.js';
import { checked } from './checked.js';
import { prepareRun, type RunOptions } from './run.js';

const mostEarlierRuns = 5;

/**
 * The attempts, time and cost that `run` would take, and what its gate could decide. It records no run, and
 * needs no key and no server.
 */
export async function estimate(source: SuiteSource, options: RunOptions = {}): Promise<Forecast> {
  const opened = await openServices(options.env);
  const blobs = new UnsavedBlobs(opened.store, opened.cacheDir);
  const services = { ...opened, blobs, runs: new Runs(opened.store, blobs) };
  const { margin } = checked(z.object({ gate: gateRules.prefault({}) }), options).gate;
  const gate = options.untilDecided === undefined ? undefined : options.gate;
  const run = await prepareRun(services, source, { ...options, gate }, false);
  const forecast = await estimateRecord(services, run);
  const usd = forecast.usd === null ? null : forecast.usd / forecast.attempts;
  return { ...forecast, outlook: outlookOf(run, { margin, ...(await baselineOf(services, run)) }, usd) };
}

export async function estimateRecord({ store }: Services, run: RunRecord): Promise<Forecast> {
  return forecastOf(run, await readRecord(store, keys.timings(run.suite.name), timings).catch(unlessDamaged));
}

async function baselineOf({ runs }: Services, run: RunRecord): Promise<Omit<OutlookQuestion, 'margin'>> {
  const read = async (each: RunRecord) => ({ run: each, results: await runs.results(each.id) });
  const { baselineRun, pairs: [pair] = [] } = run.untilDecided ?? {};
  if (pair && baselineRun !== undefined) {
    const stored = await runs.get(baselineRun);
    return {
      variant: pair.baseline,
      earlier: [await read(stored)],
      stopsEarly: true,
      baselineAttempts: stored.suite.attempts,
    };
  }
  const records = await pMap(await runs.ids(), (id) => runs.find(id).catch(unlessDamaged), {
    concurrency: storeConcurrency,
  });
  const ofSuite = records
    .flatMap((each) => (each?.suite.name === run.suite.name ? each : []))
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
  const runsWith = (id: string) =>
    ofSuite.filter(({ suite }) => suite.variants.some((each) => each.id === id));
  const ids = pair ? [pair.baseline] : contendersOf(run.suite.variants).map(({ id }) => id);
  const variant = ids.find((id) => runsWith(id).length > 0) ?? ids[0] ?? '';
  const earlier = await pMap(runsWith(variant).slice(0, mostEarlierRuns), (each) =>
    read(each).catch(unlessDamaged),
  );
  return { variant, stopsEarly: pair !== undefined, earlier: earlier.flatMap((each) => each ?? []) };
}
