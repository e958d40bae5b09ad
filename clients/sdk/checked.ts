import type { z } from 'zod';
import { InputError } from '../../domain/problems.js';
import { fit } from '../../domain/suite/explain.js';
import type { FieldProblem } from '../../domain/suite/field-path.js';

export function refuseAny(problems: FieldProblem[]): void {
  if (problems.length > 0) throw refusal(problems);
}

/** A caller's options as the schema reads them, or an InputError that names each wrong field. */
export function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = fit(schema, value);
  if ('data' in result) return result.data;
  throw refusal(result.misfits);
}

function refusal(problems: FieldProblem[]): InputError {
  return new InputError(problems.map(({ path, message, fix }) => ({ field: path.join('.'), message, fix })));
}
