/** Checks that need more than the suite's own text. */
import { modelsOnDollarLimits, unsetKeys } from '../../domain/suite/check-suite.js';
import type { FieldProblem } from '../../domain/suite/field-path.js';
import type { Suite } from '../../domain/suite/suite.js';
import type { LoadContext } from './case-reader.js';

const oneToken = { input: 1, output: 0, cacheRead: 0, cacheWrite: 0 };

/** A limit in dollars would never be reached by a model whose calls cost an unknown amount. */
export async function unpricedModels(suite: Suite): Promise<FieldProblem[]> {
  const limited = modelsOnDollarLimits(suite);
  if (limited.length === 0) return [];
  const { priceOf } = await import('../models/prices.js');
  return limited
    .filter(({ spec }) => priceOf(spec, oneToken) === null)
    .map(({ name, spec, limit }) => ({
      path: ['models', name, 'price'],
      message: `no price is known for ${spec.model}, so ${limit} cannot be enforced`,
      fix: `Add "price: { input: 3, output: 15 }" in dollars per million tokens (0 if it is free), or remove ${limit}`,
    }));
}

/** What would stop the suite's agents on this machine. */
export async function machineProblems({ suite, services }: LoadContext): Promise<FieldProblem[]> {
  return unsetKeys(suite, services.env);
}
