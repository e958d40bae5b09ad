/** What reruns, regrades and forks share: each is a new run that names its parent and alters nothing of it. */

import { existsSync } from 'node:fs';
import pMap from 'p-map';
import type { Services } from '../../adapters/services.js';
import { putLabel, withLabels } from '../../adapters/store/labels.js';
import { storeConcurrency } from '../../adapters/store/records.js';
import { loadSuite, type SuiteSource } from '../../adapters/suite-files/load-suite.js';
import { attemptName } from '../../domain/orchestration/attempt-ref.js';
import { ConflictError, InputError } from '../../domain/problems.js';
import type { Report } from '../../domain/report/report.js';
import { plural } from '../../domain/report/text.js';
import { type Change, caseChange } from '../../domain/reruns/change.js';
import type { Parent, RerunPlan } from '../../domain/reruns/plan-rerun.js';
import { tagsOf } from '../../domain/runs/labels.js';
import type { AttemptResult } from '../../domain/runs/result.js';
import { type CaseEntry, type FrozenSuite, plannedAttempts, type RunRecord } from '../../domain/runs/run.js';
import { suiteToRun } from '../../domain/runs/wanted.js';
import { unsetKeys } from '../../domain/suite/check-suite.js';
import { checkPriced, checkSteering } from './check-limits.js';
import { refuseAny } from './checked.js';
import { checkRunId, newRecord } from './create-run.js';
import { type ExecuteOptions, execute, hasClusterWorkers } from './execute.js';

export interface ChildOptions extends ExecuteOptions {
  /** The new run's. */
  id?: string;
  /** In place of the file that the parent was read from. */
  suite?: SuiteSource;
  progress?: (text: string) => void;
}

export async function readParent(services: Services, runId: string, options: ChildOptions): Promise<Parent> {
  checkSteering(options);
  const run = await services.runs.get(runId);
  await checkRunId(services, options.id);
  if (run.importedFrom)
    throw new ConflictError(`The run ${runId} was imported, so it has no cases to run or grade.`);
  if (run.fork) {
    const fix = `To try its errors again: retrial resume ${runId}. For more attempts, fork ${run.parent?.runId} again`;
    throw new ConflictError([
      { message: `The run ${runId} is a fork, so its attempts are no fair sample.`, fix },
    ]);
  }
  if (!(await services.runs.ending(runId))) {
    const fix = `Finish it with \`retrial resume ${runId}\`, or end it with \`retrial cancel ${runId}\``;
    throw new ConflictError([
      { message: `The run ${runId} has not ended, so its attempts might be paid for twice.`, fix },
    ]);
  }
  return { run, results: (await services.runs.ledger(runId)).results };
}

/** The parent's suite as its file now stands. With no file, as it was frozen, unless one is `required`. */
export async function currentSuite(
  services: Services,
  parent: RunRecord,
  { suite, progress }: ChildOptions,
  required = false,
): Promise<FrozenSuite> {
  const { suiteFile, choices } = parent;
  const source = suite ?? (suiteFile && existsSync(suiteFile) ? suiteFile : undefined);
  if (source !== undefined) return loadSuite(source, services, { ...choices, runsHere: false, progress });
  const lacking = suiteFile ? `${suiteFile} is not there` : `Run ${parent.id} was not read from a file`;
  if (required)
    throw new InputError([
      { message: `${lacking}, so nothing shows what changed.`, fix: 'Name the suite with --suite' },
    ]);
  progress?.(`${lacking}. Using the suite as that run froze it.`);
  return parent;
}

export async function caseChanges(
  { runs }: Services,
  parent: RunRecord,
  { cases }: FrozenSuite,
): Promise<Map<string, Change>> {
  const earlier = new Map(parent.cases.map((entry) => [entry.id, entry]));
  const changeOf = async (entry: CaseEntry): Promise<[string, Change]> => {
    const before = earlier.get(entry.id);
    if (!before || before.blob === entry.blob) return [entry.id, before ? 'none' : 'work'];
    return [entry.id, caseChange(await runs.case(before), await runs.case(entry))];
  };
  return new Map(await pMap(cases, changeOf, { concurrency: storeConcurrency }));
}

export async function childRecord(
  { runs }: Services,
  parent: RunRecord,
  { suite, suiteFile, cases, caveats, mounts }: FrozenSuite,
  { kept, todo }: RerunPlan,
  how: string,
  {
    id,
    concurrency = suite.concurrency,
    maxUsd = suite.maxUsd ?? parent.suite.maxUsd,
    progress,
  }: ChildOptions,
): Promise<RunRecord> {
  const record = newRecord({
    id,
    suite: { ...suite, concurrency, maxUsd },
    suiteFile,
    cases,
    caveats,
    mounts,
    parent: { runId: parent.id, how },
    choices: parent.choices,
    todo,
    inheritance: await runs.putInheritance(kept),
  });
  await checkPriced(suiteToRun(record));
  const regrades = todo.filter(({ from }) => from).length;
  progress?.(
    `${plural(todo.length - regrades, 'attempt')} to make, ${regrades} to grade again, ${kept.length} kept from ${parent.id}.`,
  );
  return record;
}

export async function runChild(
  services: Services,
  record: RunRecord,
  options: ExecuteOptions,
): Promise<Report> {
  // Before it is recorded, so that a refusal leaves no run behind.
  if (!(await hasClusterWorkers(services))) refuseAny(unsetKeys(suiteToRun(record), services.env));
  await recordRun(services, record);
  return execute(services, record, options);
}

/** Stores a run. One with a parent gets a copy of people's labels on the results that it keeps as they were. */
export async function recordRun({ runs, store }: Services, record: RunRecord): Promise<void> {
  await runs.create(record);
  if (!record.parent) return;
  const kept = (await runs.results(record.id)).filter(
    ({ inheritedFrom, regraded }) => inheritedFrom && !regraded,
  );
  const copy = async (result: AttemptResult) => {
    const { case: id, variant, attempt } = result;
    const { label } = tagsOf(result);
    if (label) await putLabel(store, record.id, { format: 1, case: id, variant, attempt, ...label });
  };
  await pMap(await withLabels(store, record.parent.runId, kept), copy, { concurrency: storeConcurrency });
}

/** Whether a run has errors or gaps that came from its parent, which resuming it would not fill. */
export async function hasInheritedGaps({ runs }: Services, runId: string): Promise<boolean> {
  const [run, results] = await Promise.all([runs.get(runId), runs.results(runId)]);
  if (!run.todo || run.fork) return false;
  const filled = [...run.todo, ...results.filter(({ outcome }) => outcome !== 'error')];
  const counted = filled.filter(({ attempt }) => attempt <= run.suite.attempts);
  return new Set(counted.map(attemptName)).size < plannedAttempts(run);
}
