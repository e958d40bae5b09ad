import pMap from 'p-map';
import { openServices, type Services } from '../../adapters/services.js';
import { storeConcurrency } from '../../adapters/store/records.js';
import { type Temporal, withTemporal } from '../../adapters/temporal/connection.js';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import type { RunRecord } from '../../domain/runs/run.js';
import type { RunStatus } from '../../domain/runs/status.js';
import { readStatus } from './status.js';

export interface ListOptions {
  limit?: number;
  /** Told of each run that is left out because it cannot be read, with the cause and the remedy. */
  onDamaged?(message: string): void;
  env?: Env;
}

/** The runs in the store, newest first. */
export async function list({
  limit,
  onDamaged = () => undefined,
  env,
}: ListOptions = {}): Promise<RunStatus[]> {
  const services = await openServices(env);
  const runs = (await newestFirst(services, onDamaged)).slice(0, limit);
  const statusOf = (run: RunRecord, temporal?: Temporal) =>
    readStatus(services, run, temporal).catch(leaveOut(onDamaged));
  const statuses = async (temporal?: Temporal) =>
    (await pMap(runs, (run) => statusOf(run, temporal), { concurrency: 8 })).flatMap(
      (status) => status ?? [],
    );
  const ended = await pMap(runs, async (run) => run.importedFrom ?? (await services.runs.ending(run.id)), {
    concurrency: storeConcurrency,
  });
  return ended.every(Boolean) ? statuses() : withTemporal(services, statuses);
}

/** The runs' records. One that cannot be read is left out, so that it does not hide the others. */
export async function newestFirst(
  { runs }: Services,
  onDamaged: (message: string) => void = () => undefined,
): Promise<RunRecord[]> {
  const found = await pMap(await runs.ids(), (id) => runs.find(id).catch(leaveOut(onDamaged)), {
    concurrency: storeConcurrency,
  });
  return found.flatMap((run) => run ?? []).sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

/** An outage of the store still throws. */
function leaveOut(tell: (message: string) => void): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof Fault && error.kind === 'permanent')) throw error;
    tell(error.message);
  };
}
