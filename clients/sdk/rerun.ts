import pMap from 'p-map';
import { caseMounts, variantMounts, withMountHashes } from '../../adapters/reruns/hash-mounts.js';
import { openServices, type Services } from '../../adapters/services.js';
import { storeConcurrency } from '../../adapters/store/records.js';
import { selectorOf } from '../../adapters/suite-files/load-options.js';
import { ProblemList } from '../../adapters/suite-files/problem-list.js';
import type { Env } from '../../domain/env.js';
import { InputError } from '../../domain/problems.js';
import type { Report } from '../../domain/report/report.js';
import { listOf } from '../../domain/report/text.js';
import { type Parent, planRerun, type Rerun, replacesChosen } from '../../domain/reruns/plan-rerun.js';
import { type RerunRequest, rerunRequest } from '../../domain/reruns/request.js';
import { variantNamed } from '../../domain/runs/lookup.js';
import type { AttemptResult } from '../../domain/runs/result.js';
import type { FrozenSuite, RunRecord } from '../../domain/runs/run.js';
import { tooManyAttempts } from '../../domain/suite/check-suite.js';
import { checked, refuseAny } from './checked.js';
import {
  type ChildOptions,
  caseChanges,
  childRecord,
  currentSuite,
  readParent,
  runChild,
} from './child-run.js';

export type RerunOptions = ChildOptions & RerunRequest & { env?: Env };

const pickedCases =
  'Some cases were picked and made again, replacing their earlier attempts. If they were picked for failing, the rates are too high.';

/** Makes a new run that keeps what it can of an earlier one, and pays only for the rest. */
export async function rerun(parentId: string, options: RerunOptions = {}): Promise<Report> {
  const services = await openServices(options.env);
  return runChild(services, await prepareRerun(services, parentId, options), options);
}

export async function prepareRerun(
  services: Services,
  parentId: string,
  options: RerunOptions,
): Promise<RunRecord> {
  const asked = checked(rerunRequest, options);
  const parent = await readParent(services, parentId, options);
  const { run } = parent;
  if (asked.attempts !== undefined && asked.attempts <= run.suite.attempts) {
    const message = `Run ${run.id} already has ${run.suite.attempts}. Give the new total, which must be more`;
    throw new InputError([{ field: '--attempts', message }]);
  }
  const narrowed = asked.select !== undefined || asked.variants !== undefined;
  const unspecified = replacesChosen(asked);
  const reads = unspecified || asked.changed || options.suite !== undefined;
  const current = reads
    ? await withMountHashes(services, await currentSuite(services, run, options, asked.changed))
    : run;
  if (!reads)
    options.progress?.(
      `New attempts use the prompts, skills and settings that ${run.id} froze. To use the suite's files as they are now, add --changed.`,
    );
  // More attempts for only some cells would tilt the rates, so there they count as extra.
  const attempts = Math.max(
    run.suite.attempts,
    ...(narrowed ? [] : [current.suite.attempts, asked.attempts ?? 0]),
  );
  const target = { ...current, suite: { ...current.suite, attempts } };
  refuseAny(tooManyAttempts({ ...target.suite, attempts: asked.attempts ?? attempts }, target.cases.length));

  const isChosen = chooser(target, asked);
  const changes = await caseChanges(services, run, target);
  const isRemounted = await changedMounts(services, run, target);
  const onlyFailures = unspecified && choosesOnlyFailures(parent, isChosen);
  if (onlyFailures)
    options.progress?.(
      'Every chosen case had failed, so where nothing has changed the new attempts stay out of the rates.',
    );
  const request =
    onlyFailures || (unspecified && !narrowed)
      ? { ...asked, errors: true, changed: true, failures: onlyFailures }
      : asked;
  const plan = planRerun({ parent, target, caseChanges: changes, request, isChosen, isRemounted });
  const kept = new Set(plan.kept.map((result) => result.case));
  const picked =
    (replacesChosen(request) &&
      asked.select !== undefined &&
      parent.results.some(
        (result) => result.outcome === 'fail' && isChosen(result) && changes.get(result.case) === 'none',
      )) ||
    run.caveats.includes(pickedCases);
  const caveats = target.caveats
    .filter((text) => text !== pickedCases)
    .concat(picked && kept.size > 0 ? pickedCases : []);
  return childRecord(services, run, { ...target, caveats }, plan, describe(request), options);
}

/**
 * Whether the selection is just the cases that failed. Redoing only those would raise the rate, so it is treated
 * like `--failures`.
 */
function choosesOnlyFailures({ results }: Parent, isChosen: Rerun['isChosen']): boolean {
  const casesOf = (some: AttemptResult[]) => new Set(some.map((result) => result.case)).size;
  const scored = results.filter(({ extra, outcome }) => !extra && ['pass', 'fail'].includes(outcome));
  const chosen = scored.filter(isChosen);
  const variants = new Set(chosen.map(({ variant }) => variant));
  const failed = casesOf(chosen.filter(({ outcome }) => outcome === 'fail'));
  return (
    failed === casesOf(chosen) && failed < casesOf(scored.filter(({ variant }) => variants.has(variant)))
  );
}

function chooser({ suite, cases }: FrozenSuite, { select, variants }: RerunRequest): Rerun['isChosen'] {
  const problems = new ProblemList();
  const selects = selectorOf({ select }, problems);
  problems.throwIfAny();
  const ids = cases.map(({ id }) => id);
  const chosenCases = new Set(ids.filter(selects));
  if (chosenCases.size === 0) {
    const fix = `Some of the ids: ${listOf(ids, 5)}`;
    throw new InputError([{ field: '--select', message: `no case has an id that matches ${select}`, fix }]);
  }
  const chosenVariants = variants?.map((id) => variantNamed(suite, id.trim().normalize()).id);
  return (cell) => chosenCases.has(cell.case) && (chosenVariants?.includes(cell.variant) ?? true);
}

function describe({ errors, changed, failures, attempts, select, variants }: RerunRequest): string {
  const parts = [
    errors && 'errors',
    changed && 'what changed',
    failures && 'failures',
    attempts && `up to ${attempts} attempts`,
    select !== undefined && `cases matching ${select}`,
    variants && `variants ${listOf(variants, 5)}`,
  ];
  return `rerun of ${parts.filter(Boolean).join(', ')}`;
}

/** Whether an attempt would now be shown a mount with other content than in the parent. */
async function changedMounts(
  services: Services,
  parent: FrozenSuite,
  target: FrozenSuite,
): Promise<Rerun['isRemounted']> {
  // A parent with no hashes says nothing of what its mounts held.
  if (!parent.mounts || !target.mounts) return () => false;
  const contentOf = ({ mounts }: FrozenSuite, paths: string[]) => paths.map((path) => mounts?.[path]).join();
  const ofVariants = (frozen: FrozenSuite) =>
    new Map(
      frozen.suite.variants.map((each) => [each.id, contentOf(frozen, variantMounts(frozen.suite, each))]),
    );
  const [before, after] = [ofVariants(parent), ofVariants(target)];
  const changedIn = async (entry: FrozenSuite['cases'][number]) => {
    const paths = await caseMounts(services, entry);
    return contentOf(parent, paths) === contentOf(target, paths) ? [] : [entry.id];
  };
  const cases = new Set((await pMap(target.cases, changedIn, { concurrency: storeConcurrency })).flat());
  return (cell) => cases.has(cell.case) || before.get(cell.variant) !== after.get(cell.variant);
}
