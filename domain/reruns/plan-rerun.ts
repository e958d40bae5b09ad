/** Decides, for each of a parent's attempts, whether a rerun keeps it, grades it again or makes it again. */
import type { KindName } from '../kinds.js';
import { attemptName } from '../orchestration/attempt-ref.js';
import { groupBy } from '../report/group.js';
import type { AttemptResult } from '../runs/result.js';
import type { FrozenSuite, RunRecord, TodoEntry } from '../runs/run.js';
import { cellKey } from '../runs/timings.js';
import { numbers } from '../runs/wanted.js';
import type { Variant } from '../suite/variant.js';
import { type Change, settingsChange, worst } from './change.js';
import type { RerunRequest } from './request.js';

export interface Parent {
  run: RunRecord;
  results: AttemptResult[];
}

export interface RerunPlan {
  kept: AttemptResult[];
  todo: TodoEntry[];
}

export interface Rerun {
  parent: Parent;
  /** The suite and cases of the new run. */
  target: FrozenSuite;
  /** Of the cases that both runs have. */
  caseChanges: Map<string, Change>;
  request: RerunRequest;
  isChosen(cell: Cell): boolean;
  /** Whether a mount that the cell's agent is shown has changed. */
  isRemounted(cell: Cell): boolean;
}

type Cell = { case: string; variant: string };

export function planRerun(rerun: Rerun): RerunPlan {
  const { parent, target } = rerun;
  const earlier = groupBy(parent.results, cellKey);
  const ungraded = groupBy(ungradedOf(parent), cellKey);
  const changeOf = changesIn(rerun);
  const plans = target.cases.flatMap(({ id, kind }) =>
    target.suite.variants.map((variant) => {
      const cell = { case: id, variant: variant.id };
      const change = rerun.isRemounted(cell) ? 'work' : changeOf(id, kind, variant);
      const key = cellKey(cell);
      return planCell(rerun, cell, change, earlier.get(key) ?? [], ungraded.get(key) ?? []);
    }),
  );
  return {
    kept: plans.flatMap(({ kept }) => kept),
    todo: plans.flatMap(({ todo }) => todo).sort((a, b) => a.attempt - b.attempt),
  };
}

/** Grades again every attempt that left evidence. The others stay as they ended. */
export function planRegrade({ run, results }: Parent): RerunPlan {
  return {
    kept: results.filter((result) => !hasEvidence(result)).map((result) => inherit(run, run, result)),
    todo: [
      ...results.filter(hasEvidence).map((result) => regrade(run, result)),
      ...ungradedOf({ run, results }),
    ],
  };
}

/** Whether the chosen attempts are replaced whatever became of them, as when nothing else is asked. */
export function replacesChosen({ errors, changed, failures, attempts }: RerunRequest): boolean {
  return !errors && !changed && !failures && attempts === undefined;
}

function changesIn({
  parent,
  target,
  caseChanges,
}: Rerun): (id: string, kind: KindName, variant: Variant) => Change {
  const known = new Map<string, Change>();
  return (id, kind, variant) => {
    const key = `${kind}/${variant.id}`;
    const ofSettings = known.get(key) ?? settingsChange(parent.run.suite, target.suite, variant, kind);
    known.set(key, ofSettings);
    const ofCase = caseChanges.get(id) ?? 'work';
    // A change to a case's answer normally needs only regrading, but the reference agent is shown the answer, so
    // it must go again.
    return ofCase === 'grading' && variant.agent === 'reference' ? 'work' : worst([ofCase, ofSettings]);
  };
}

function planCell(
  rerun: Rerun,
  cell: Cell,
  change: Change,
  earlier: AttemptResult[],
  ungraded: TodoEntry[],
): RerunPlan {
  const { parent, target } = rerun;
  const chosen = rerun.isChosen(cell);
  const request = chosen ? rerun.request : {};
  const wanted = numbers(1, Math.max(target.suite.attempts, request.attempts ?? 0));
  const make = (attempt: number): TodoEntry => ({ ...cell, attempt });
  // An attempt made under settings that have since changed is never kept, even if the rerun does not replace it.
  if (change === 'work' || (chosen && replacesChosen(request)))
    return { kept: [], todo: chosen ? wanted.map(make) : [] };

  const plan: RerunPlan = { kept: [], todo: [...ungraded] };
  for (const result of earlier) {
    const again = request.errors && result.outcome === 'error';
    if ((again || change === 'grading') && hasEvidence(result)) plan.todo.push(regrade(parent.run, result));
    else if (again) plan.todo.push(make(result.attempt));
    else plan.kept.push(inherit(parent.run, target, result));
  }
  const made = new Set([...earlier, ...ungraded].map(({ attempt }) => attempt));
  const isDue = (attempt: number) => request.errors || attempt > parent.run.suite.attempts;
  plan.todo.push(...wanted.filter((attempt) => !made.has(attempt) && isDue(attempt)).map(make));
  if (request.failures) {
    const failures = earlier.filter(({ outcome, extra }) => outcome === 'fail' && !extra);
    // Numbered past the suite's own, which is what keeps them out of the rates.
    plan.todo.push(...numbers(Math.max(wanted.length, ...made) + 1, failures.length).map(make));
  }
  return plan;
}

/** What a parent that was cut short had yet to grade again. The agent's work on it is already paid for. */
function ungradedOf({ run: { todo = [] }, results }: Parent): TodoEntry[] {
  const graded = new Set(results.map(attemptName));
  return todo.filter((entry) => entry.from && !graded.has(attemptName(entry)));
}

/** The agent finished, so grading needs nothing more from it. */
function hasEvidence({ stop }: AttemptResult): boolean {
  return stop !== undefined;
}

function holderOf(parent: RunRecord, { inheritedFrom, regraded }: AttemptResult): string {
  return (!regraded && inheritedFrom) || parent.id;
}

function regrade(parent: RunRecord, result: AttemptResult): TodoEntry {
  return {
    case: result.case,
    variant: result.variant,
    attempt: result.attempt,
    from: holderOf(parent, result),
  };
}

/** An extra attempt starts to count in the rates once the new suite gives every case that many attempts. */
function inherit(parent: RunRecord, target: FrozenSuite, result: AttemptResult): AttemptResult {
  const extra = result.attempt > target.suite.attempts;
  return { ...result, extra, inheritedFrom: holderOf(parent, result), regraded: undefined };
}
