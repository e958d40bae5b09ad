import { writeTrace } from '../../../adapters/store/journal.js';

/** Puts a made-up run in a store as if it had been run. `traceOf` gives an attempt's events, unstamped. */
export async function storeRun(
  services,
  { run, results },
  { traceOf = async (_result) => [], finished = true } = {},
) {
  await services.runs.create(run);
  for (const result of results) {
    const stamp = (event, seq) => ({
      format: 1,
      seq,
      try: 1,
      at: result.finishedAt,
      clockMs: seq * 100,
      ...event,
    });
    const trace = (await traceOf(result)).map(stamp);
    if (trace.length > 0) await writeTrace(services.store, { runId: run.id, ...result }, trace);
    await services.runs.putResult(run.id, result);
  }
  if (finished) await services.runs.end(run.id, { state: 'finished' });
}
