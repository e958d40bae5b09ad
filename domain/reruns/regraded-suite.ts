import type { Env } from '../env.js';
import { InputError } from '../problems.js';
import { modelNamed } from '../runs/lookup.js';
import { replaceModel } from '../suite/replace-model.js';
import { judgesOf, type Suite } from '../suite/suite.js';
import { modelNamesOf } from '../suite/variant-models.js';
import { gradingOf, isSameModel } from './change.js';

/** The parent's suite with the grading of a newer one. Its variants go on naming the models that they ran on. */
export function regradedSuite(parent: Suite, newer: Suite): Suite {
  const models = { ...parent.models };
  const judge = judgesOf(newer).map((name) => {
    const taken = parent.variants.flatMap(modelNamesOf).includes(name) && !isSameModel(parent, newer, name);
    const free = taken ? `${name} (judge)` : name;
    models[free] = modelNamed(newer, name);
    return free;
  });
  return { ...parent, ...gradingOf(newer), models, judge: judge.length > 0 ? judge : undefined };
}

/** Each choice is read as `--model` reads it, starting from the settings of the suite's own judge. */
export function withJudges(suite: Suite, choices: string[], env: Env): Suite {
  const [model] = judgesOf(suite);
  let { models } = suite;
  const judge = choices.flatMap((choice) => {
    try {
      const replaced = replaceModel(
        { ...suite, models, variants: [{ id: 'judge', agent: 'loop', model, files: {} }] },
        choice,
        env,
      );
      models = replaced.models;
      return replaced.variants.flatMap((variant) => variant.model ?? []);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(error.problems.map((problem) => ({ ...problem, field: '--judge' })));
    }
  });
  return { ...suite, models, judge: [...new Set(judge)] };
}
