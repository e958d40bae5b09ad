import { keys } from '../../adapters/store/keys.js';
import { readRecord, unlessDamaged } from '../../adapters/store/records.js';
import type { RunEnd } from '../../domain/orchestration/contract.js';
import { timings, updateTimings } from '../../domain/runs/timings.js';
import type { ActivityContext } from '../context.js';
import { decisionOf } from '../plan/next-look.js';

/** Rolls up the run's results, and keeps its times for the next run of the suite to plan by. */
export async function aggregate({ services }: ActivityContext, runId: string, end: RunEnd): Promise<void> {
  const { runs, store } = services;
  const run = await runs.get(runId);
  const isGated = run.untilDecided && end.state === 'finished';
  const decision = isGated
    ? await decisionOf(services, { run, results: await runs.results(runId) })
    : undefined;
  const ending = { ...end, decision };
  const results = await runs.end(runId, ending);
  const key = keys.timings(run.suite.name);
  await store.put(
    key,
    JSON.stringify(updateTimings(await readRecord(store, key, timings).catch(unlessDamaged), results)),
  );
}
