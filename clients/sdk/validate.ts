import pMap from 'p-map';
import { localContext } from '../../activities/context.js';
import { kindOf } from '../../activities/kind.js';
import { openServices } from '../../adapters/services.js';
import { loadSuite, type SuiteSource } from '../../adapters/suite-files/load-suite.js';
import type { Env } from '../../domain/env.js';
import { messageOf } from '../../domain/problems.js';
import { groupBy } from '../../domain/report/group.js';
import type { CaseEntry } from '../../domain/runs/run.js';
import { type CaseCheck, checkCase, type Validation, validationSuite } from '../../domain/runs/validation.js';
import { createRun } from './create-run.js';
import { execute } from './execute.js';
import type { RunOptions } from './run.js';

export type ValidateOptions = Pick<RunOptions, 'select' | 'progress' | 'onProgress' | 'signal'> & {
  env?: Env;
};

/** Checks that each case can tell right from wrong: its reference passes, and doing nothing fails. No model is called. */
export async function validate(source: SuiteSource, options: ValidateOptions = {}): Promise<Validation> {
  const services = await openServices(options.env);
  const frozen = await loadSuite(source, services, { ...options, runsHere: false });
  const run = await createRun(services, { ...frozen, suite: validationSuite(frozen.suite) });
  await execute(services, run, options);
  const results = groupBy(await services.runs.results(run.id), (result) => result.case);
  const context = localContext(services, run.suite, options.signal);

  const check = async (entry: CaseEntry): Promise<CaseCheck> => {
    const [testCase, kind] = await Promise.all([services.runs.case(entry), kindOf(entry.kind)]);
    const inspected = await kind.inspect?.(testCase, context).then(
      (problems) => ({ problems, errors: [] }),
      (error: unknown) => ({ problems: [], errors: [messageOf(error)] }),
    );
    return checkCase(entry.id, results.get(entry.id) ?? [], kind.lacksReference?.(testCase), inspected);
  };
  return { runId: run.id, cases: await pMap(run.cases, check, { concurrency: 4, signal: options.signal }) };
}
