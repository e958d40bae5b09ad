/** Reads from a schema what may be written at a place, for messages that suggest it. */
import { z } from 'zod';
import type { FieldPath } from './field-path.js';

type Schema = z.core.$ZodType | undefined;

/** Looks through optional, default, pipe and their like. */
function inner(schema: Schema): Schema {
  if (schema instanceof z.ZodPipe) return inner(schema.in instanceof z.ZodTransform ? schema.out : schema.in);
  const definition = schema?._zod.def;
  return definition && 'innerType' in definition ? inner(definition.innerType as Schema) : schema;
}

function childOf(schema: Schema, key: string | number): Schema {
  const parent = inner(schema);
  if (parent instanceof z.ZodObject) return Object.hasOwn(parent.shape, key) ? parent.shape[key] : undefined;
  if (parent instanceof z.ZodArray) return parent.element;
  if (parent instanceof z.ZodRecord) return parent.valueType;
  const children = formsOf(parent).flatMap((form) => childOf(form, key) ?? []);
  return children.length > 1 ? z.union(children) : children[0];
}

export function schemaAt(schema: Schema, path: FieldPath): Schema {
  return path.reduce(childOf, schema);
}

/** The alternatives of a union. */
export function formsOf(schema: Schema): readonly z.core.$ZodType[] {
  const union = inner(schema);
  return union instanceof z.ZodUnion ? union.options : [];
}

export function keysOf(schema: Schema): string[] {
  const object = inner(schema);
  if (object instanceof z.ZodObject) return Object.keys(object.shape).filter((key) => key !== '$schema');
  return [...new Set(formsOf(object).flatMap(keysOf))];
}

/** The words that may stand here and, for each mapping of a union, its first key. */
export function choicesOf(schema: Schema): string[] {
  const choice = inner(schema);
  if (choice instanceof z.ZodEnum) return choice.options.map(String);
  if (choice instanceof z.ZodLiteral) return [...choice.values].map(String);
  return formsOf(choice).flatMap((form) =>
    inner(form) instanceof z.ZodObject ? [`{${keysOf(form)[0]}: ...}`] : choicesOf(form),
  );
}
