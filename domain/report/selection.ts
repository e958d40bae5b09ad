import { InputError } from '../problems.js';
import type { LedgerEntry } from '../runs/ledger.js';
import { caseNamed, variantNamed } from '../runs/lookup.js';
import type { AttemptResult } from '../runs/result.js';
import type { CaseEntry, RunRecord } from '../runs/run.js';
import type { Variant } from '../suite/variant.js';
import { groupBy } from './group.js';
import { listOf } from './text.js';

/** A run as far as some of its cases go. */
export interface Selection {
  run: RunRecord;
  results: AttemptResult[];
  /** What attempts with no result have spent. */
  unfinished?: LedgerEntry[];
}

const naturally = new Intl.Collator('en', { numeric: true }).compare;

/** The variant that a user named, or the only one. `how` is the way to name one. */
export function variantOf({ id: runId, suite }: RunRecord, id: string | undefined, how: string): Variant {
  if (id !== undefined) return variantNamed(suite, id.normalize());
  const [only, ...others] = suite.variants;
  if (only && others.length === 0) return only;
  const ids = suite.variants.map((variant) => variant.id);
  throw new InputError(`Run ${runId} has several variants. Name one with ${how}: ${listOf(ids, 20)}.`);
}

/** Leaves out the variants that only mark the floor and the ceiling, unless there are no others. */
export function contendersOf(variants: Variant[]): Variant[] {
  const contenders = variants.filter(({ agent }) => agent !== 'reference' && agent !== 'noop');
  return contenders.length > 0 ? contenders : variants;
}

/** Every label that some case has, with its values. */
export function labelsOf({ cases }: RunRecord): { name: string; values: string[] }[] {
  const entries = cases.flatMap((entry) => Object.entries(entry.labels));
  return [...groupBy(entries, ([name]) => name)]
    .map(([name, given]) => ({ name, values: [...new Set(given.map(([, value]) => value))].sort(naturally) }))
    .sort((a, b) => naturally(a.name, b.name));
}

export function labelOf({ labels }: Pick<CaseEntry, 'labels'>, name: string): string | null {
  return Object.hasOwn(labels, name) ? (labels[name] ?? null) : null;
}

/** The cases that have all of these labels' values. */
export function selectWhere(
  { run, results, unfinished }: Selection,
  where: Record<string, string>,
): Selection {
  const wanted = Object.entries(where);
  for (const [name, value] of wanted) {
    const values = valuesOf(run, name);
    if (values.includes(value)) continue;
    throw new InputError(`No case of run ${run.id} has ${name}=${value}. Its values: ${listOf(values, 20)}.`);
  }
  const cases = run.cases.filter((entry) => wanted.every(([name, value]) => labelOf(entry, name) === value));
  const ids = new Set(cases.map(({ id }) => id));
  return {
    run: { ...run, cases },
    results: results.filter((result) => ids.has(result.case)),
    unfinished: unfinished?.filter((entry) => ids.has(entry.case)),
  };
}

/** The case that a user named, or all of them. */
export function selectCase({ run, results }: Selection, id: string | undefined): Selection {
  if (id === undefined) return { run, results };
  const entry = caseNamed(run, id.normalize());
  return { run: { ...run, cases: [entry] }, results: results.filter((result) => result.case === entry.id) };
}

/** A selection for each value of the label, and last one for the cases that lack it. */
export function splitBy({ run, results }: Selection, name: string): (Selection & { value: string | null })[] {
  const byCase = groupBy(results, (result) => result.case);
  return [...groupBy(run.cases, (entry) => labelOf(entry, name))]
    .sort(([a], [b]) => (a === null ? 1 : b === null ? -1 : naturally(a, b)))
    .map(([value, cases]) => ({
      value,
      run: { ...run, cases },
      results: cases.flatMap(({ id }) => byCase.get(id) ?? []),
    }));
}

/** Refuses a label that no case has, which is most likely misspelt. */
export function valuesOf(run: RunRecord, name: string): string[] {
  const labels = labelsOf(run);
  const found = labels.find((label) => label.name === name);
  if (found) return found.values;
  const names = listOf(
    labels.map((label) => label.name),
    20,
  );
  throw new InputError(`No case of run ${run.id} has the label "${name}". Its labels: ${names || 'none'}.`);
}
