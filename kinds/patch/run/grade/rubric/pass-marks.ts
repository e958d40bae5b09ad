import type { Grade } from '../../../../../domain/runs/result.js';
import type { Rubric } from '../../../schema/findings.js';
import { type Dimension, dimension } from '../../../schema/settings.js';

const defaultMarks: Record<Dimension, number> = {
  files: 3,
  location: 3,
  mechanism: 3,
  tests: 0,
  completeness: 3,
};

/** The outcome of a case with no tests. Undefined when a dimension has no score. */
export function byRubric(rubric: Rubric, marks: Partial<Record<Dimension, number>> = {}): Grade | undefined {
  const short: string[] = [];
  for (const name of dimension.options) {
    const [score, mark] = [rubric[name], marks[name] ?? defaultMarks[name]];
    if (!score) return undefined;
    if (score.level < mark) short.push(`${name} is ${score.level} and needs ${mark}`);
  }
  return short.length > 0
    ? { outcome: 'fail', reason: short.join(', ') }
    : { outcome: 'pass', reason: 'every dimension of the rubric reaches its mark' };
}
