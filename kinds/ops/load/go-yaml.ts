/** k8s-ai-bench reads its files with Go's leniencies, and files in use rely on them. */
import { z } from 'zod';
import { type FieldPath, isMapping } from '../../../domain/suite/field-path.js';
import { keysOf, schemaAt } from '../../../domain/suite/schema-outline.js';
import { nearest } from '../../../domain/suite/suggest.js';

/** In YAML 1.1, yes and on are true. */
export const flag = z.union([z.boolean(), z.stringbool()], { error: 'expected true or false' });

/** Told of a key that is ignored, and looks like a slip for another. */
type OnSlip = (path: FieldPath, meant: string) => void;

/** Keys match in any case, and an empty value is the same as none. */
export function asGoReads(
  mapping: Record<string, unknown>,
  schema: z.ZodType,
  onSlip: OnSlip,
  at: FieldPath = [],
): Record<string, unknown> {
  const known = keysOf(schemaAt(schema, at));
  if (known.length === 0) return mapping;
  const read = (value: unknown, path: FieldPath): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => read(item, [...path, index]));
    return isMapping(value) ? asGoReads(value, schema, onSlip, path) : value;
  };
  const entries = Object.entries(mapping).flatMap(([written, value]) => {
    const key = known.find((each) => each.toLowerCase() === written.toLowerCase());
    const meant = key ? undefined : nearest(written, known);
    if (meant) onSlip([...at, written], meant);
    return key && value !== null && value !== '' ? [[key, read(value, [...at, key])]] : [];
  });
  return Object.fromEntries(entries);
}
