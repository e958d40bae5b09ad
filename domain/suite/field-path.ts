export type FieldPath = readonly (string | number)[];

/** Something wrong at a field, before it is given a file and a line. */
export interface FieldProblem {
  path: FieldPath;
  message: string;
  fix?: string;
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function valueAt(value: unknown, path: FieldPath): unknown {
  return path.reduce(
    (parent, key) => (typeof parent === 'object' && parent !== null ? Reflect.get(parent, key) : undefined),
    value,
  );
}

/** A copy with one field replaced. */
export function withValueAt(value: unknown, [key, ...rest]: FieldPath, replacement: unknown): unknown {
  if (key === undefined) return replacement;
  const child = withValueAt(valueAt(value, [key]), rest, replacement);
  return Array.isArray(value) ? value.with(Number(key), child) : { ...(value as object), [key]: child };
}

/** As in `variants[2].budget.time`. */
export function fieldName(path: FieldPath): string {
  return path.map((key, at) => (typeof key === 'number' ? `[${key}]` : at > 0 ? `.${key}` : key)).join('');
}

/** Also true of a value that holds itself, which YAML's anchors allow. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(child, levels - 1));
}
