import type { Sandbox } from '../../adapters/sandbox/sandbox.js';
import { readTrace, writeTrace } from '../../adapters/store/journal.js';
import { unlessDamaged } from '../../adapters/store/records.js';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import type { AttemptSummary } from '../../domain/orchestration/contract.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { makeResult, summarise } from '../../domain/runs/make-result.js';
import { modelNamesOf } from '../../domain/suite/variant-models.js';
import { eventsOf } from '../../domain/trace/events.js';
import type { ActivityContext, AskJudge, AttemptContext, GradeContext } from '../context.js';
import { type Opened, openAttempt } from '../open-context.js';
import { type GraderResult, gradersProvider, runGrader, withScores } from './grader-program.js';
import { judgeFor } from './judge.js';
import { ModelSlots } from './model-slots.js';

/** Grades from the stored evidence, and commits the attempt's result. */
export async function grade(base: ActivityContext, ref: AttemptRef): Promise<AttemptSummary> {
  const known = await base.services.runs.finalResult(ref);
  if (known) return summarise(known);
  const opened = await openAttempt(base, ref);
  const slots = new ModelSlots(opened.context);
  for (const model of modelNamesOf(opened.context.variant)) await slots.release(model);
  return gradeOpened(opened);
}

export async function gradeOpened({
  run,
  kind,
  testCase,
  redactor,
  context,
}: Opened<AttemptContext>): Promise<AttemptSummary> {
  const {
    ref,
    services: { runs, store },
  } = context;
  const { events } = context.journal;
  const captured = events.length;
  const ending = eventsOf(events, 'finished').at(-1);
  if (!ending) throw new Fault('permanent', 'The store holds no evidence of this attempt to grade');
  const evidence = kind.evidence.parse(ending.evidence);
  const slots = new ModelSlots(context);
  const ask = judgeFor(context);
  const askJudge: AskJudge = (question) => slots.holding(question.model, () => ask(question));
  const grading = { ...context, ending, askJudge };
  const ofKind = await kind.grade(testCase, evidence, grading);
  const workspace = () => kind.restoreWorkspace?.(testCase, evidence, grading) ?? emptySandbox(grading);
  const results: GraderResult[] = [];
  for (const grader of run.suite.graders ?? []) {
    results.push(await runGrader(grader, testCase, workspace, grading));
  }
  const verdict = withScores(ofKind, results);
  // Tests that were killed by an interruption, or had no room, have not failed.
  context.signal.throwIfAborted();
  await context.checkDisk();

  if (events.length > captured) await writeTrace(store, ref, events);
  const result = makeResult(run, ref, events, redactor.secretsOnly(verdict));
  return summarise(await runs.putResult(ref.runId, result));
}

async function emptySandbox(context: GradeContext): Promise<Sandbox> {
  const { suite, signal, progress } = context;
  return (await gradersProvider(context)).start({ hide: [suite.folder], signal, progress });
}

/** Ends an attempt that the harness could not complete. What it had spent still counts. */
export async function recordError(
  { services: { runs, store } }: ActivityContext,
  ref: AttemptRef,
  reason: string,
): Promise<AttemptSummary> {
  const [run, trace] = await Promise.all([runs.get(ref.runId), readTrace(store, ref).catch(unlessDamaged)]);
  if (trace) await writeTrace(store, ref, trace);
  return summarise(
    await runs.putResult(ref.runId, makeResult(run, ref, trace ?? [], { outcome: 'error', reason })),
  );
}
