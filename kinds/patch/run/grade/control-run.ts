import { z } from 'zod';
import { keys, sha256 } from '../../../../adapters/store/keys.js';
import { once } from '../../../../adapters/store/once.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import { brokenCase } from '../../../../domain/runs/validation.js';
import { toMs } from '../../../../domain/suite/fields.js';
import { eventsOf } from '../../../../domain/trace/events.js';
import { Redactor } from '../../../../domain/trace/redactor.js';
import type { HiddenTests } from '../../schema/case.js';
import { logOf } from './journal-log.js';
import { testRun } from './results/test-result.js';
import { whyReferenceFails, whyUnusable } from './results/verdict.js';
import { deadlineAfter, runTests } from './run-tests.js';
import type { Submission } from './submission.js';

/** For a case with no `timeout`, before its tests' usual time is known. */
export const longestTestsMs = 30 * 60_000;

const controlRecord = testRun.extend({
  format: z.literal(1),
  onBase: z.boolean(),
  log: z.object({ text: z.string(), cutBytes: z.int().optional() }),
});

export type ControlRecord = z.infer<typeof controlRecord>;

function placeOf({ testCase }: Submission): string {
  return testCase.reference === undefined ? 'on the base' : 'with the reference';
}

/**
 * The hidden tests run with the reference or, failing that, on the base. It tells a broken case from a
 * broken patch, and how long the tests should take. All of a run's attempts at the case share one.
 */
export async function controlRun(submission: Submission, test: HiddenTests): Promise<ControlRecord> {
  const { testCase, reference, context } = submission;
  const { store } = context.services;
  const hash = sha256(JSON.stringify([testCase.snapshot, testCase.reference, test, testCase.environment]));
  const keyOf = (round: number) => keys.controlRun(context.ref.runId, `${hash}-${round}`);
  // An attempt that a broken control run has already ended is being resumed, perhaps with the machine
  // put right. It starts a new round, which the other attempts then use too.
  const source = `hidden tests ${placeOf(submission)}`;
  let round = eventsOf(context.journal.events, 'output').filter((event) => event.source === source).length;
  while (await store.has(keyOf(round + 1))) round++;

  const run = async (): Promise<ControlRecord> => {
    const limit = test.timeout === undefined ? longestTestsMs : toMs(test.timeout);
    const execution = await runTests(submission, test, reference, deadlineAfter(limit));
    await context.checkDisk();
    const { text, cutBytes } = logOf(execution);
    const log = { text: new Redactor(context.services.env, context.suite).text(text), cutBytes };
    return { format: 1, ...execution.run, onBase: testCase.reference === undefined, log };
  };
  context.progress(`running the hidden tests ${placeOf(submission)}`);
  return once(store, keyOf(round), controlRecord, run, { signal: context.signal });
}

/** Why the case cannot tell a right patch from a wrong one, if its control run shows that. */
export function whyBroken(
  submission: Submission,
  test: HiddenTests,
  control: ControlRecord,
): string | undefined {
  const { id } = submission.testCase;
  const unusable = whyUnusable(test, control, !control.onBase);
  if (unusable) return `The test command of ${id} does not work even ${placeOf(submission)}: ${unusable}`;
  const fails = whyReferenceFails(test, control);
  return fails && brokenCase(id, `The reference fails: ${fails}`);
}

/** Call it before any `fail`: it ends the attempt as an `error` where the case is to blame. */
export async function requireSoundCase(
  submission: Submission,
  test: HiddenTests,
  control: ControlRecord,
): Promise<void> {
  const why = whyBroken(submission, test, control);
  if (why === undefined) return;
  const source = `hidden tests ${placeOf(submission)}`;
  await submission.context.journal.append({
    type: 'output',
    source,
    exitCode: control.exitCode,
    ...control.log,
  });
  throw new Fault('permanent', why);
}
