import { RE2JS } from 're2js';
import type { Case } from '../../domain/kinds.js';
import { InputError, messageOf } from '../../domain/problems.js';
import { fit } from '../../domain/suite/explain.js';
import { replaceModel } from '../../domain/suite/replace-model.js';
import { type Suite, suite as suiteSchema } from '../../domain/suite/suite.js';
import type { Env } from '../services.js';
import type { ProblemList } from './problem-list.js';

export interface LoadOptions {
  /** An RE2 pattern. Only the cases with a match in their id are kept. */
  select?: string;
  attempts?: number;
  /** PROVIDER/NAME, or a name from the suite's models, for every variant that has or needs a model. */
  model?: string;
  /** False where the suite's agents will not run on this machine, which then needs no keys and no sandbox. */
  runsHere?: boolean;
}

export function applyOptions(suite: Suite, options: LoadOptions, env: Env, problems: ProblemList): Suite {
  const attempts = fit(suiteSchema.shape.attempts, options.attempts ?? suite.attempts);
  if ('data' in attempts) suite.attempts = attempts.data;
  else for (const { message } of attempts.misfits) problems.add({ field: '--attempts', message });
  try {
    return options.model === undefined ? suite : replaceModel(suite, options.model, env);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Going on would only add that the variants have no model, or no key for the one to be replaced.
    for (const problem of error.problems) problems.add(problem);
    throw problems.toError();
  }
}

export function selectCases(cases: Case[], { select }: LoadOptions, problems: ProblemList): Case[] {
  if (select === undefined) return cases;
  const field = '--select';
  try {
    const pattern = RE2JS.compile(select);
    const selected = cases.filter(({ id }) => pattern.matcher(id).find());
    if (selected.length === 0 && cases.length > 0 && problems.empty) {
      const some = cases.slice(0, 5).map(({ id }) => id);
      problems.add({
        field,
        message: `no case's id matches ${select}`,
        fix: `Some of the ids: ${some.join(', ')}`,
      });
    }
    return selected;
  } catch (error) {
    problems.add({ field, message: messageOf(error), fix: 'It takes an RE2 pattern, such as ^(one|other)$' });
    return [];
  }
}
