/**
 * What a change to a suite or a case undoes. Files appear in both as content hashes, so comparing the
 * records compares their content. A key that is not known to be harmless counts against the agent's work.
 */
import type { Case, KindName } from '../kinds.js';
import { opsSuiteFields } from '../../kinds/ops/schema/settings.js';
import { patchSuiteFields } from '../../kinds/patch/schema/settings.js';
import { isMapping } from '../suite/field-path.js';
import { judgesOf, type Suite } from '../suite/suite.js';
import type { Variant } from '../suite/variant.js';
import { triageSuiteFields } from '../../kinds/triage/schema/settings.js';

/** `work`: the agent must go again. `grading`: what it left only needs grading again. */
export type Change = 'none' | 'grading' | 'work';

interface KindInputs {
  /** The suite's keys that only this kind reads. */
  own: string[];
  /** The fields of a case that no agent is shown. */
  answers: string[];
  /** The suite's keys that this variant's agent never meets: `grading` where a grader does. */
  unseen(variant: Variant): Record<string, Change>;
}

const kinds: Record<KindName, KindInputs> = {
  patch: {
    own: Object.keys(patchSuiteFields),
    answers: ['reference', 'test'],
    unseen: ({ access = 'local' }) => ({
      // Already part of each case.
      repos: 'none',
      files: 'none',
      passMarks: 'grading',
      ...(access === 'local' && { search: 'none' }),
    }),
  },
  triage: {
    own: Object.keys(triageSuiteFields),
    answers: ['verdict', 'evidence', 'notes', 'author'],
    unseen: ({ triage }): Record<string, Change> =>
      triage?.precedents ? {} : { threads: 'grading', search: 'grading' },
  },
  ops: { own: Object.keys(opsSuiteFields), answers: [], unseen: () => ({ search: 'none', files: 'none' }) },
};

const bookkeeping = ['$schema', 'name', 'description', 'cases', 'folder', 'redact'];
const scheduling = ['attempts', 'extraAttempts', 'concurrency', 'maxUsd'];
const resolvedPerVariant = ['variants', 'models', 'judge', 'budget'];

export function caseChange(before: Case, after: Case): Change {
  const weigh = (key: string): Change => {
    // `source` is only where the snapshot was found.
    if (key === 'labels' || key === 'source') return 'none';
    return kinds[after.kind].answers.includes(key) ? 'grading' : 'work';
  };
  return worst(differingKeys(before, after).map(weigh));
}

export function settingsChange(before: Suite, after: Suite, variant: Variant, kind: KindName): Change {
  const earlier = before.variants.find(({ id }) => id === variant.id);
  if (!earlier || !isSame(agentInputs(before, earlier), agentInputs(after, variant))) return 'work';
  const foreign = Object.values(kinds).flatMap((each) => (each === kinds[kind] ? [] : each.own));
  const ignored = new Set([...bookkeeping, ...scheduling, ...resolvedPerVariant, ...foreign]);
  const unseen = kinds[kind].unseen(variant);
  const changed = differingKeys(withThreads(before), withThreads(after)).filter((key) => !ignored.has(key));
  const judged = isSame(judges(before), judges(after)) ? 'none' : 'grading';
  return worst([judged, ...changed.map((key) => unseen[key] ?? 'work')]);
}

/** The keys of the suite that decide how the same work is graded, where they differ. */
export function gradingChanges(before: Suite, after: Suite): string[] {
  const grading = (suite: Suite) => ({ judge: judges(suite), passMarks: suite.passMarks });
  return differingKeys(grading(before), grading(after));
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

/** Moves the threads' content from among the suite's files, since most agents never see it. */
function withThreads(suite: Suite): object {
  if (!suite.threads) return suite;
  const { threads: content, ...files } = suite.files;
  return { ...suite, files, threads: { ...suite.threads, content } };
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
