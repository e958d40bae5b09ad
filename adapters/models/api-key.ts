import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { keyVariableOf, type Model } from '../../domain/suite/model.js';

/** Undefined for a model that needs no key. */
export function apiKeyOf(model: Model, env: Env): string | undefined {
  const variable = keyVariableOf(model);
  if (!variable) return undefined;
  const key = env[variable]?.trim();
  if (!key)
    throw new Fault('credentials', `${variable} is not set on the worker, and ${model.model} needs it.`);
  return key;
}
