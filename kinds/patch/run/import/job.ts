/** What `retrial import git` hands to workers, and what they leave in the store. */
import { z } from 'zod';
import { sha256 } from '../../../../adapters/store/keys.js';
import type { AttemptRef } from '../../../../domain/orchestration/attempt-ref.js';
import type { Routing } from '../../../../domain/orchestration/contract.js';
import type { FaultKind } from '../../../../domain/orchestration/faults.js';
import { storedSuite } from '../../../../domain/suite/suite.js';
import { type PatchCase, patchCase } from '../../schema/case.js';

const candidate = z.object({
  /** With no issue and no lists of tests yet. */
  testCase: patchCase,
  /** The commit's message, without what leads to the fix. */
  message: z.string(),
  /** The text of the issues that it closes. */
  linked: z.string().optional(),
  /** Its pull request, a link to which gives the fix away. */
  pull: z.object({ host: z.string(), owner: z.string(), repo: z.string(), number: z.int() }).optional(),
});

/** One batch of commits. It is a blob, and Temporal carries its hash. */
export const importJob = z.object({
  format: z.literal(1),
  /** Its one variant is the `reference` agent. */
  suite: z.lazy(storedSuite),
  /** The name, among the suite's models, of the one that writes issues. */
  model: z.string().optional(),
  /** How often a commit's tests are run, with the fix and without it by turns. */
  runs: z.int().min(2),
  candidates: z.array(candidate),
});

const leftOut = z.object({
  reason: z.enum([
    'no_tests',
    'no_code',
    'too_large',
    'in_pull_request',
    'tests_do_not_run',
    'passes_without_fix',
    'fails_with_fix',
    'flaky',
    'unfair',
    'error',
  ]),
  detail: z.string(),
});

/** Both lists are absent where the runner names no test, so that its exit status decides. */
const testLists = z.object({
  failToPass: z.array(z.string()).optional(),
  passToPass: z.array(z.string()).optional(),
  /** Tests that are in neither list, since their results changed from one run to the next. */
  flaky: z.array(z.string()),
});

export const proof = testLists.extend({
  format: z.literal(1),
  /** What the tests printed without the fix. */
  symptom: z.string(),
  /** What the hidden tests need, and the base lacks. */
  needs: z.array(z.object({ text: z.string(), statement: z.string() })),
  ms: z.number(),
});

const issueOrigin = z.enum(['issue', 'model', 'commit']);

const made = testLists.extend({ issue: z.string(), issueFrom: issueOrigin, statesInterface: z.boolean() });

/** What became of one commit. A fault is no outcome, so the next import tries that commit again. */
export const importOutcome = z.object({
  format: z.literal(1),
  result: z.union([leftOut, made]),
  /** How long its tests took to prove. */
  ms: z.number(),
});

export interface ImportInput {
  /** The hash of the job. */
  job: string;
  /** A short name for each of its candidates. */
  commits: string[];
  concurrency: number;
  routing: Routing;
}

export interface ImportFault {
  at: number;
  kind: FaultKind;
  message: string;
}

export type Candidate = z.infer<typeof candidate>;
export type ImportJob = z.infer<typeof importJob>;
export type Method = Pick<ImportJob, 'model' | 'runs'>;
export type LeftOut = z.infer<typeof leftOut>;
export type TestLists = z.infer<typeof testLists>;
export type Proof = z.infer<typeof proof>;
export type MadeCase = z.infer<typeof made>;
export type ImportOutcome = z.infer<typeof importOutcome>;

/** Stands for all that a proof depends on. Where the clone lies is not part of it. */
function proofId({ snapshot, reference, test, environment }: PatchCase, { runs }: Method): string {
  return sha256(JSON.stringify([snapshot, reference, test?.patch, test?.command, environment, runs]));
}

/** A proof does not depend on the model, so an import with another one runs no test again. An outcome does. */
function outcomeId(testCase: PatchCase, method: Method): string {
  return sha256(proofId(testCase, method) + (method.model ?? ''));
}

/** Names the journal, under `importKeys.journals`, of one model's work on one commit. */
export function journalRef(testCase: PatchCase, method: Method): AttemptRef {
  return { runId: 'import', case: outcomeId(testCase, method), variant: 'reference', attempt: 1 };
}

export const importKeys = {
  journals: 'imports/git/journals',
  proof: (testCase: PatchCase, method: Method) => `imports/git/proofs/${proofId(testCase, method)}.json`,
  outcome: (testCase: PatchCase, method: Method) =>
    `imports/git/outcomes/${outcomeId(testCase, method)}.json`,
};
