/** The two activities of an import. Each stores what it found, and does nothing when that is already there. */
import type { ActivityContext, GradeContext } from '../../../../activities/context.js';
import { judgeFor } from '../../../../activities/grade/judge.js';
import { Journal } from '../../../../adapters/store/journal.js';
import { commitRecord, readRecord } from '../../../../adapters/store/records.js';
import { sideJournals } from '../../../../adapters/store/side-journals.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import { Redactor } from '../../../../domain/trace/redactor.js';
import { loadSubmission } from '../grade/submission.js';
import { hiddenNeeds } from './hidden-needs.js';
import { type ImportOutcome, importJob, importKeys, journalRef, type Proof, proof } from './job.js';
import { prove } from './prove.js';
import { writeIssue } from './write-issue.js';

/** Whether the commit's tests tell its fix from its base. */
export async function proveCommit(base: ActivityContext, hash: string, at: number): Promise<boolean> {
  const { store } = base.services;
  const { candidate, method, context, redactor, settle } = await openCandidate(base, hash, at);
  const { testCase } = candidate;
  if (await store.has(importKeys.proof(testCase, method))) return true;
  if (!testCase.test || !testCase.reference) throw new Fault('permanent', `${testCase.id} lacks a diff`);

  const started = performance.now();
  const submission = await loadSubmission(testCase, { patch: testCase.reference }, context);
  const found = await prove(submission, testCase.test, method.runs);
  // Tests that were killed by an interruption, or had no room, have not failed.
  base.signal.throwIfAborted();
  await base.checkDisk();
  const ms = Math.round(performance.now() - started);
  if ('reason' in found) {
    await settle({ ...found, detail: redactor.text(found.detail) }, ms);
    return false;
  }
  const needs = await hiddenNeeds(submission);
  const record: Proof = { format: 1, ...found, symptom: redactor.text(found.symptom), needs, ms };
  await commitRecord(store, importKeys.proof(testCase, method), record);
  return true;
}

export async function describeCommit(base: ActivityContext, hash: string, at: number): Promise<void> {
  const { candidate, method, context, settle } = await openCandidate(base, hash, at);
  const proven = await readRecord(base.services.store, importKeys.proof(candidate.testCase, method), proof);
  if (!proven) throw new Fault('permanent', `The store has lost the proof of ${candidate.testCase.id}`);
  const written = await writeIssue(candidate, proven, method.model, context);
  const { failToPass, passToPass, flaky, ms } = proven;
  await settle('reason' in written ? written : { ...written, failToPass, passToPass, flaky }, ms);
}

async function openCandidate(base: ActivityContext, hash: string, at: number) {
  const { services, signal } = base;
  const { suite, candidates, ...method } = await services.blobs.json(hash, importJob);
  const [candidate, variant] = [candidates[at], suite.variants[0]];
  if (!candidate || !variant) throw new Fault('permanent', `The import has no commit number ${at + 1}`);
  const redactor = new Redactor(services.env, suite);
  base.redactWith(redactor);
  const ref = journalRef(candidate.testCase, method);
  const journal = await Journal.open(
    await sideJournals(services, importKeys.journals),
    ref,
    redactor,
    signal,
  );
  const attempt = { ...base, suite, ref, variant, journal };
  const context: GradeContext = {
    ...attempt,
    ending: { answer: '', stop: { reason: 'answered' } },
    askJudge: judgeFor(attempt),
  };
  const settle = (result: ImportOutcome['result'], ms: number) => {
    const outcome: ImportOutcome = { format: 1, result, ms };
    return commitRecord(services.store, importKeys.outcome(candidate.testCase, method), outcome);
  };
  return { candidate, method, context, redactor, settle };
}
