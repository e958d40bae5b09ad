import { openServices } from '../../adapters/services.js';
import type { Report } from '../../domain/report/report.js';
import type { Forecast } from '../../domain/runs/forecast.js';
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
