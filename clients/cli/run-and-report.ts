import { openServices, type Services } from '../../adapters/services.js';
import type { Report } from '../../domain/report/report.js';
import type { Forecast } from '../../domain/runs/forecast.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { renderReport } from '../render/index.js';
import { print, printJson, say } from './output.js';
import { settleExitCode, settleExitCodeAdvising, type WatchOptions, watching } from './watch.js';

/** The whole of a command that runs attempts in the foreground. */
export async function runAndReport(
  work: (options: WatchOptions) => Promise<Report>,
  json?: boolean,
): Promise<void> {
  const report = await watching(work);
  print(await renderReport(report, json ? 'json' : 'terminal'));
  const { runId, parent } = report;
  const isInherited =
    parent && (await (await import('../sdk/child-run.js')).hasInheritedGaps(await openServices(), runId));
  if (isInherited) settleExitCodeAdvising(`retrial rerun ${runId} --errors`, report);
  else settleExitCode(report);
}

/** Starts a run that has a parent: here, or with `detach` on the workers. */
export async function startChild(
  services: Services,
  record: RunRecord,
  { detach, json }: { detach?: boolean; json?: boolean },
): Promise<void> {
  const { recordRun, runChild } = await import('../sdk/child-run.js');
  if (!detach) return runAndReport((options) => runChild(services, record, options), json);
  await recordRun(services, record);
  await (await import('../sdk/execute.js')).dispatch(services, record);
  await reportDetached(record.id, json);
}

/** The end of a command that has left a run to the workers. */
export async function reportDetached(runId: string, json?: boolean): Promise<void> {
  if (json) printJson({ runId });
  else print(runId);
  const { status } = await import('../sdk/status.js');
  const { state, reason } = await status(runId);
  if (state === 'waiting' && reason) say(reason);
  say(`To see how it is going: retrial status ${runId}`);
}

/** The end of a `--dry-run`. */
export async function reportForecast(forecast: Forecast, json?: boolean): Promise<void> {
  if (json) printJson(forecast);
  else print((await import('../render/forecast.js')).forecastText(forecast));
}
