import { Journal } from '../adapters/store/journal.js';
import type { Case } from '../domain/kinds.js';
import type { AttemptRef } from '../domain/orchestration/attempt-ref.js';
import { caseNamed, variantNamed } from '../domain/runs/lookup.js';
import type { RunRecord } from '../domain/runs/run.js';
import { Redactor } from '../domain/trace/redactor.js';
import type { ActivityContext, AttemptContext, StepContext } from './context.js';
import type { KindRunner } from './kind.js';
import { kindOf } from './kind.js';

export interface Opened<Context> {
  run: RunRecord;
  testCase: Case;
  kind: KindRunner;
  redactor: Redactor;
  context: Context;
}

/** Making one reads the whole suite and compiles its patterns, which is too much for each short attempt. */
const redactors = new WeakMap<RunRecord, Redactor>();

/** Loads a run and one of its cases from the store, by the ids that Temporal carries. */
export async function openCase(
  base: ActivityContext,
  runId: string,
  caseId: string,
): Promise<Opened<StepContext>> {
  const { runs, env } = base.services;
  const run = await runs.get(runId);
  const redactor = redactors.get(run) ?? new Redactor(env, run.suite);
  redactors.set(run, redactor);
  base.redactWith(redactor);
  const testCase = await runs.case(caseNamed(run, caseId));
  return {
    run,
    testCase,
    kind: await kindOf(testCase.kind),
    redactor,
    context: { ...base, suite: run.suite },
  };
}

export async function openAttempt(base: ActivityContext, ref: AttemptRef): Promise<Opened<AttemptContext>> {
  const opened = await openCase(base, ref.runId, ref.case);
  const variant = variantNamed(opened.run.suite, ref.variant);
  const journal = await Journal.open(base.services.store, ref, opened.redactor, base.signal);
  const start = await base.services.runs.start(opened.run, ref);
  return { ...opened, context: { ...opened.context, ref, variant, journal, start } };
}
