import { z } from 'zod';
import { keys, sha256 } from '../../../../adapters/store/keys.js';
import { readRecord } from '../../../../adapters/store/records.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import type { HiddenTests } from '../../../../domain/patch/case.js';
import { type TestRun, testRun } from '../../../../domain/patch/results/test-result.js';
import { whyUnusable } from '../../../../domain/patch/results/verdict.js';
import { toMs } from '../../../../domain/suite/fields.js';
import { journalLog } from './journal-log.js';
import { deadlineAfter, runTests } from './run-tests.js';
import type { Submission } from './submission.js';

/** For a case with no `timeout`, before its tests' usual time is known. */
export const longestTestsMs = 30 * 60_000;

const stored = testRun.extend({ format: z.literal(1) });

/**
 * The hidden tests run with the reference or, failing that, on the base. It tells a broken environment
 * from a broken patch, and how long the tests should take. A run keeps it for its other attempts.
 */
export async function controlRun(submission: Submission, test: HiddenTests): Promise<TestRun> {
  const { task, reference, context } = submission;
  const { store } = context.services;
  const key = keys.controlRun(
    context.ref.runId,
    sha256(JSON.stringify([task.snapshot, task.reference, test, task.environment])),
  );
  const known = await readRecord(store, key, stored);
  if (known) return known;

  const limit = test.timeout === undefined ? longestTestsMs : toMs(test.timeout);
  const execution = await runTests(submission, test, reference, deadlineAfter(limit));
  const control = task.reference === undefined ? 'on the base' : 'with the reference';
  const why = whyUnusable(test, execution.run, task.reference !== undefined);
  if (why !== undefined) {
    await journalLog(`hidden tests ${control}`, execution, context);
    throw new Fault('permanent', `The test command does not work even ${control}: ${why}`);
  }
  await context.checkDisk();
  await store.put(key, JSON.stringify({ format: 1, ...execution.run }));
  return execution.run;
}
