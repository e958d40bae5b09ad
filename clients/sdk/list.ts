import pMap from 'p-map';
import { openServices, type Services } from '../../adapters/services.js';
import { storeConcurrency } from '../../adapters/store/records.js';
import { type Engine, withEngine } from '../../adapters/temporal/engine.js';
import type { Env } from '../../domain/env.js';
import type { RunRecord } from '../../domain/runs/run.js';
import type { RunStatus } from '../../domain/runs/status.js';
import { readStatus } from './status.js';

/** The runs in the store, newest first. */
export async function list(options: { limit?: number; env?: Env } = {}): Promise<RunStatus[]> {
  const services = await openServices(options.env);
  const runs = (await newestFirst(services)).slice(0, options.limit);
  const statuses = (engine?: Engine) =>
    pMap(runs, (run) => readStatus(services, run, engine), { concurrency: 8 });
  const ended = await pMap(runs, async (run) => run.importedFrom ?? (await services.runs.ending(run.id)), {
    concurrency: storeConcurrency,
  });
  return ended.every(Boolean) ? statuses() : withEngine(services, statuses);
}

export async function newestFirst({ runs }: Services): Promise<RunRecord[]> {
  const found = await pMap(await runs.ids(), (id) => runs.find(id), { concurrency: storeConcurrency });
  return found.flatMap((run) => run ?? []).sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}
