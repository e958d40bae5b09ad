import type { AttemptId, AttemptRef } from '../orchestration/attempt-ref.js';
import { NotFoundError } from '../problems.js';
import type { Model } from '../suite/model.js';
import type { Suite } from '../suite/suite.js';
import type { Variant } from '../suite/variant.js';
import type { CaseEntry, RunRecord } from './run.js';

function missing(what: string, name: string | undefined, known: string[]): never {
  const some = known.slice(0, 10).join(', ') + (known.length > 10 ? ', ...' : '');
  throw new NotFoundError(`There is no ${what} named ${JSON.stringify(name)}. There are: ${some || 'none'}`);
}

const idsOf = (items: { id: string }[]) => items.map(({ id }) => id);

export function modelNamed({ models }: Suite, name: string | undefined): Model {
  const found = name !== undefined && Object.hasOwn(models, name) ? models[name] : undefined;
  return found ?? missing('model', name, Object.keys(models));
}

export function variantNamed({ variants }: Suite, id: string): Variant {
  return variants.find((variant) => variant.id === id) ?? missing('variant', id, idsOf(variants));
}

/** Every attempt looks its case up, and a run may have 50,000. */
const casesById = new WeakMap<CaseEntry[], Map<string, CaseEntry>>();

export function caseNamed({ cases }: RunRecord, id: string): CaseEntry {
  if (!casesById.has(cases)) casesById.set(cases, new Map(cases.map((entry) => [entry.id, entry])));
  return casesById.get(cases)?.get(id) ?? missing('case', id, idsOf(cases));
}

/** An attempt as a person typed it, in the run's own spelling. */
export function attemptNamed(run: RunRecord, typed: AttemptId): AttemptRef {
  return {
    runId: run.id,
    case: caseNamed(run, typed.case.normalize()).id,
    variant: variantNamed(run.suite, typed.variant.normalize()).id,
    attempt: typed.attempt,
  };
}
