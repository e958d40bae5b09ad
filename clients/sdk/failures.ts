import { openServices } from '../../adapters/services.js';
import type { Env } from '../../domain/env.js';
import { type Failures, failuresOf } from '../../domain/report/failures.js';
import { selectWhere } from '../../domain/report/selection.js';
import { readRun } from './read-run.js';

/** Why a run's attempts failed, with the attempts behind each figure. */
export async function failures(
  runId: string,
  options: { where?: Record<string, string>; env?: Env } = {},
): Promise<Failures> {
  const selection = await readRun(await openServices(options.env), runId);
  return failuresOf(selectWhere(selection, options.where ?? {}));
}
