/**
 * What a change to a suite or a case undoes. Files appear in both as content hashes, so comparing the
 * records compares their content. A key that is not known to be harmless counts against the agent's work.
 */

import type { Case, KindName } from '../kinds.js';
import { allKinds, kindNamed } from '../kinds.js';
import { isMapping } from '../suite/field-path.js';
import { judgesOf, type Suite } from '../suite/suite.js';
import type { Variant } from '../suite/variant.js';
import { rolesOf } from '../suite/variant-models.js';

/** `work`: the agent must go again. `grading`: what it left only needs grading again. */
export type Change = 'none' | 'grading' | 'work';

/** What a change undoes. By default, a change to any key makes the agent go again. */
export interface RerunRules {
  /** The fields of a case that no agent is shown: `grading` where a grader reads them. */
  readonly caseFields?: Readonly<Record<string, Change>>;
  /** The same for the suite's keys that this variant's agent never meets. */
  suiteKeys?(variant: Variant): Record<string, Change>;
  /** The suite's keys that `regrade` takes from the newer suite. */
  readonly regraded?: readonly (keyof Suite)[];
  /** The suite as it should be compared, where one key's content is stored under another. */
  comparable?(suite: Suite): Suite;
}

export type WithRerunRules = { schema: { rerun?: RerunRules } };

const bookkeeping = ['$schema', 'name', 'description', 'cases', 'folder', 'redact'];
const scheduling = ['attempts', 'extraAttempts', 'concurrency', 'maxUsd'];
const resolvedPerVariant = ['variants', 'models', 'judge', 'budget'];

export function caseChange(before: Case, after: Case): Change {
  const unseen: Record<string, Change> = {
    labels: 'none',
    ...kindNamed<WithRerunRules>(after.kind).schema.rerun?.caseFields,
  };
  return worst(differingKeys(before, after).map((key) => unseen[key] ?? 'work'));
}

export function settingsChange(before: Suite, after: Suite, variant: Variant, kind: KindName): Change {
  const earlier = before.variants.find(({ id }) => id === variant.id);
  if (!earlier || !isSame(agentInputs(before, earlier), agentInputs(after, variant))) return 'work';
  const schemas = allKinds<WithRerunRules>().map(({ schema }) => schema);
  const foreign = schemas.flatMap(({ name, suiteFields = {} }) =>
    name === kind ? [] : Object.keys(suiteFields),
  );
  const comparable = (suite: Suite) =>
    schemas.reduce((each, { rerun }) => rerun?.comparable?.(each) ?? each, suite);
  const ignored = new Set([...bookkeeping, ...scheduling, ...resolvedPerVariant, ...foreign]);
  const unseen: Record<string, Change> = {
    graders: 'grading',
    ...kindNamed<WithRerunRules>(kind).schema.rerun?.suiteKeys?.(variant),
  };
  const changed = differingKeys(comparable(before), comparable(after)).filter((key) => !ignored.has(key));
  const judged = isSame(judges(before), judges(after)) ? 'none' : 'grading';
  return worst([judged, ...changed.map((key) => unseen[key] ?? 'work')]);
}

/** The keys of the suite that decide how the same work is graded, where they differ. */
export function gradingChanges(before: Suite, after: Suite): string[] {
  const grading = (suite: Suite) => ({ judge: judges(suite), ...gradingOf(suite) });
  return differingKeys(grading(before), grading(after));
}

/** The suite's keys, besides its judges, that only grading reads. */
export function gradingOf(suite: Suite): Partial<Suite> {
  const keys = allKinds<WithRerunRules>().flatMap(({ schema }) => schema.rerun?.regraded ?? []);
  return Object.fromEntries([...keys, 'graders' as const].map((key) => [key, suite[key]]));
}

export function worst(changes: Change[]): Change {
  return (['work', 'grading'] as const).find((change) => changes.includes(change)) ?? 'none';
}

export function isSameModel(a: Suite, b: Suite, name: string): boolean {
  return isSame(behaviourOf(a, name), behaviourOf(b, name));
}

function agentInputs(suite: Suite, variant: Variant): object {
  return {
    ...variant,
    model: behaviourOf(suite, variant.model),
    models: rolesOf(variant).map(({ askedAs, name }) => [askedAs, behaviourOf(suite, name)]),
    search: variant.search?.url,
    budget: { ...suite.budget, ...variant.budget },
  };
}

function judges(suite: Suite): unknown[] {
  return judgesOf(suite).map((name) => behaviourOf(suite, name));
}

/** A model's name in the suite, its key, its price, its rate limits and its timeout do not change what it says. */
function behaviourOf({ models }: Suite, name: string | undefined): object | undefined {
  const spec = name === undefined ? undefined : models[name];
  return spec && { ...spec, apiKeyEnv: null, price: null, concurrency: null, retryFor: null, timeout: null };
}

function differingKeys(a: object, b: object): string[] {
  const [before, after] = [new Map(Object.entries(a)), new Map(Object.entries(b))];
  return Object.keys({ ...a, ...b }).filter((key) => !isSame(before.get(key), after.get(key)));
}

/** The order of keys does not count, and a key set to undefined is as good as none. */
function isSame(a: unknown, b: unknown): boolean {
  if (isMapping(a) && isMapping(b)) return differingKeys(a, b).length === 0;
  if (!Array.isArray(a) || !Array.isArray(b)) return a === b;
  return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
}
