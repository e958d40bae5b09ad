import { RE2JS } from 're2js';
import type { Env } from '../../domain/env.js';
import { InputError, messageOf, type Problem } from '../../domain/problems.js';
import { fit } from '../../domain/suite/explain.js';
import { replaceModel } from '../../domain/suite/replace-model.js';
import { type Suite, storedSuite } from '../../domain/suite/suite.js';
import type { ProblemList } from './problem-list.js';

export interface LoadOptions {
  /** An RE2 pattern. Only the cases with a match in their id are kept. */
  select?: string;
  attempts?: number;
  /** PROVIDER/NAME, or a name from the suite's models, for every variant that has or needs a model. */
  model?: string;
  /** False where the suite's agents will not run on this machine, which then needs no keys and no sandbox. */
  runsHere?: boolean;
  /** Told what a slow load is doing, such as importing pull requests. */
  progress?: (text: string) => void;
}

export function applyOptions(suite: Suite, options: LoadOptions, env: Env, problems: ProblemList): Suite {
  const attempts = fit(storedSuite().shape.attempts, options.attempts ?? suite.attempts);
  if ('data' in attempts) suite.attempts = attempts.data;
  else for (const { message } of attempts.misfits) problems.add({ field: '--attempts', message });
  try {
    return options.model === undefined ? suite : replaceModel(suite, options.model, env);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Stop here. Loading further would only add misleading problems: that variants have no model, or no key for
    // the model being replaced.
    for (const problem of error.problems) problems.add(problem);
    throw problems.toError();
  }
}

export function selectorOf({ select = '' }: LoadOptions, problems: ProblemList): (id: string) => boolean {
  try {
    const pattern = RE2JS.compile(select);
    return (id) => pattern.matcher(id).find();
  } catch (error) {
    const fix = 'It takes an RE2 pattern, such as ^(one|other)$';
    problems.add({ field: '--select', message: messageOf(error), fix });
    return () => false;
  }
}

/** Why a suite with nothing wrong in it has nothing to run. */
export function noCases({ select }: LoadOptions, ids: string[], caveats: Iterable<string>): Problem {
  const left = [...caveats].join('\n  ') || undefined;
  if (select === undefined)
    return { field: 'cases', message: 'every case is skipped or disabled', fix: left };
  const fix = left ?? `Some of the ids: ${ids.slice(0, 5).join(', ')}`;
  return { field: '--select', message: `no case that can be run has an id that matches ${select}`, fix };
}
