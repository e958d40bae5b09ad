/** Turns what a schema refuses into words for the person who wrote the file. */
import type { z } from 'zod';
import { type FieldPath, type FieldProblem, isMapping, valueAt } from './field-path.js';
import { choicesOf, formsOf, keysOf, schemaAt } from './schema-outline.js';
import { didYouMean, nearest } from './suggest.js';

export interface Misfit extends FieldProblem {
  /** The schema wanted text here. */
  wantsText?: boolean;
}

type Issue = z.core.$ZodIssue;

const typeNames: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a mapping',
  record: 'a mapping',
};

function shown(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (isMapping(value)) return 'a mapping';
  const text = typeof value === 'string' ? JSON.stringify(value) : String(value);
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}

/** Used where the schema gives no message of its own. */
const wording: z.core.$ZodErrorMap = (issue) => {
  const amount = (limit: unknown) =>
    `${limit}${{ array: ' items', string: ' characters' }[String(issue.origin)] ?? ''}`;
  if (issue.code === 'invalid_type') {
    return `expected ${typeNames[issue.expected] ?? issue.expected}, found ${shown(issue.input)}`;
  }
  if (issue.code === 'too_big') {
    return `expected ${issue.inclusive ? 'at most' : 'less than'} ${amount(issue.maximum)}`;
  }
  if (issue.code === 'too_small') {
    if (issue.origin !== 'number' && issue.minimum === 1) return 'is empty';
    return `expected ${issue.inclusive ? 'at least' : 'more than'} ${amount(issue.minimum)}`;
  }
  if (issue.code === 'invalid_format' && issue.format === 'url') {
    return 'expected a URL that starts with its scheme, such as http:// or https://';
  }
  if (issue.code === 'invalid_value') return `${shown(issue.input)} is not allowed here`;
  return issue.code === 'invalid_union' ? `${shown(issue.input)} is not allowed here` : undefined;
};

/** Parses a value, or says all that is wrong with it. */
export function fit<T>(schema: z.ZodType<T>, value: unknown): { data: T } | { misfits: Misfit[] } {
  const result = schema.safeParse(value, { error: wording });
  if (result.success) return { data: result.data };
  return { misfits: explain(result.error.issues, schema, value) };
}

function explain(issues: readonly Issue[], schema: z.core.$ZodType | undefined, value: unknown): Misfit[] {
  const misfits = issues.flatMap((issue) => {
    const path = issue.path as FieldPath;
    const found = explainIssue(issue, schemaAt(schema, path), valueAt(value, path));
    return found.map((misfit) => ({ ...misfit, path: [...path, ...misfit.path] }));
  });
  // A misspelt key is one mistake, not an unknown key and a missing one.
  const meant = new Set(misfits.map(({ path, fix }) => `${path.slice(0, -1)} ${fix}`));
  return misfits.filter(
    ({ path, message }) =>
      message !== 'is missing' || !meant.has(`${path.slice(0, -1)} Did you mean "${path.at(-1)}"?`),
  );
}

/** Paths in the result are relative to the issue's own. */
function explainIssue(issue: Issue, schema: z.core.$ZodType | undefined, value: unknown): Misfit[] {
  const here = (message: string, fix?: string) => [{ path: [], message, fix }];
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({
      path: [key],
      message: 'unknown key',
      fix: keyFix(key, keysOf(schema)),
    }));
  }
  if (issue.code === 'custom') return here(issue.message);
  if (value === undefined) return here('is missing', didYouMean('', choicesOf(schema)));
  if (value === null) return here('has no value', 'Give it one, or remove it');
  if (issue.code === 'invalid_union') return explainUnion(issue, schema, value);
  if (issue.code === 'invalid_key') return here(issue.issues[0]?.message ?? issue.message);
  if (issue.code === 'invalid_value') {
    return here(issue.message, didYouMean(String(value), issue.values.map(String)));
  }
  if (issue.code !== 'invalid_type') return here(issue.message);
  const fix = typeFix(issue.expected, value);
  return [{ path: [], message: issue.message, fix, wantsText: issue.expected === 'string' }];
}

function keyFix(key: string, known: string[]): string | undefined {
  if (known.includes(`${key}Env`)) return `Keep secrets out of files: name a variable in "${key}Env"`;
  if (/\w:\S/.test(key)) return 'Put a space after the colon';
  return didYouMean(key, known);
}

function typeFix(expected: string, value: unknown): string | undefined {
  if (typeof value === 'string' && value.includes(':\u00a0'))
    return 'Replace its no-break spaces with plain ones';
  if (expected === 'array' && typeof value === 'string') return 'Write it as a list: [first, second]';
  if (expected === 'string' && isMapping(value)) return 'Put text that holds ": " or braces in quotes';
  if (expected !== 'number' || typeof value !== 'string') return undefined;
  return 'Write plain digits, with no quotes, unit or separator';
}

/** Explains the form that the writer seems to have meant, or else lists the forms. */
function explainUnion(
  issue: z.core.$ZodIssueInvalidUnion,
  schema: z.core.$ZodType | undefined,
  value: unknown,
): Misfit[] {
  const forms = formsOf(schema);
  const keys = isMapping(value) ? Object.keys(value) : [];
  const [meant] = issue.errors
    .map((issues, at) => {
      const known = keysOf(forms[at]);
      const overlap = keys.filter((key) => known.includes(key) || nearest(key, known)).length;
      return { issues, form: forms[at], overlap, plausible: overlap > 0 || known.length === 0 };
    })
    .filter(({ issues, plausible }) => plausible && !issues.some(isOfAnotherForm))
    .sort((a, b) => b.overlap - a.overlap || a.issues.length - b.issues.length);
  if (meant) return explain(meant.issues, meant.form, value);
  const choices = choicesOf(schema);
  const types = issue.errors.flat().flatMap((each) => (isWrongType(each) ? [each.expected] : []));
  const expected = [...new Set(types.map((type) => typeNames[type] ?? type))].join(' or ');
  const fix = didYouMean(String(value), choices) ?? (expected ? `Expected ${expected}` : undefined);
  return [{ path: [], message: issue.message, fix, wantsText: types.includes('string') }];
}

function isWrongType(issue: Issue): issue is z.core.$ZodIssueInvalidType {
  return issue.code === 'invalid_type' && issue.path.length === 0;
}

function isOfAnotherForm(issue: Issue): boolean {
  return isWrongType(issue) || (issue.code === 'invalid_value' && issue.path.length === 0);
}
