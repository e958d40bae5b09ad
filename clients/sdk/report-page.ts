import { openServices } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import { InputError } from '../../domain/problems.js';
import type { ReportView } from '../../domain/report/report.js';
import { selectWhere } from '../../domain/report/selection.js';
import { standalonePage } from '../render/dashboard/page.js';
import type { Exported } from './export/exporter.js';
import { overviewOf, tracesOf } from './export/snapshot.js';
import { readRun } from './read-run.js';

export interface ReportPageOptions extends ReportView {
  /** Include every attempt's prompts, tool results and diffs. */
  traces?: boolean;
  env?: Env;
}

const mostTraceMegabytes = 200;

/** One run's dashboard as a single HTML file that needs no server. */
export async function reportPage(runId: string, options: ReportPageOptions = {}): Promise<Exported> {
  const services = await openServices(options.env);
  const whole = await readRun(services, runId);
  const { report, answers, warnings } = await overviewOf(services, whole, {
    by: options.by,
    where: options.where,
  });
  let size = 0;
  const embed = (_question: string, answer: unknown) => {
    size += JSON.stringify(answer).length;
    if (size <= mostTraceMegabytes * 1e6) return answer;
    throw new InputError(
      `The traces of run ${runId} are over ${mostTraceMegabytes} MB, too much for one page. Choose some cases with --where, or use: retrial export ${runId} --format site --traces`,
    );
  };
  const traces = options.traces ? await tracesOf(services, selectWhere(whole, report.where), embed) : {};
  return {
    text: await standalonePage({ runId, answers: { ...answers, ...traces }, files: {} }, report),
    warnings,
  };
}
