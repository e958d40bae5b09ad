import { openServices } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import { InputError } from '../../domain/problems.js';
import { selectCase, variantOf } from '../../domain/report/selection.js';
import { plural } from '../../domain/report/text.js';
import type { Exported } from './export/exporter.js';
import { type ExportFormat, exportFormats } from './export/formats.js';
import { readRun } from './read-run.js';

export interface ExportOptions {
  /** `jsonl` by default. */
  format?: ExportFormat;
  case?: string;
  variant?: string;
  attempt?: number;
  /** For `site`: the folder to write, `./site` by default. */
  out?: string;
  /** For `site`: include every attempt's prompts, tool results and diffs. */
  traces?: boolean;
  env?: Env;
}

export async function exportRun(runId: string, options: ExportOptions = {}): Promise<Exported> {
  const { format = 'jsonl', attempt, out, traces } = options;
  if (format !== 'site' && (out !== undefined || traces)) {
    throw new InputError(
      '--out and --traces go with --format site. The other formats are written to stdout.',
    );
  }
  const services = await openServices(options.env);
  const { run, results: all } = selectCase(await readRun(services, runId), options.case);
  const variant = options.variant === undefined ? undefined : variantOf(run, options.variant, '--variant').id;
  const results = all.filter(
    (result) =>
      result.variant === (variant ?? result.variant) && result.attempt === (attempt ?? result.attempt),
  );
  if (attempt !== undefined && attempt > run.suite.attempts && results.length === 0) {
    throw new InputError(
      `Run ${runId} has no attempt ${attempt}: it makes ${plural(run.suite.attempts, 'attempt')}.`,
    );
  }
  return exportFormats[format]({ services, run, results, variant, attempt, out, traces });
}
