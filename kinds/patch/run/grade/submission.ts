import type { GradeContext } from '../../../../activities/context.js';
import { openSnapshot, type Snapshot } from '../../../../adapters/git/snapshot.js';
import type { PatchCase } from '../../schema/case.js';
import { type FileDiff, parseDiff } from '../../schema/diff.js';
import type { PatchEvidence } from '../../schema/evidence.js';

export interface Diff {
  bytes: Buffer;
  files: FileDiff[];
}

/** All that a grade is made from. A diff that the case lacks is empty. */
export interface Submission {
  testCase: PatchCase;
  snapshot: Snapshot;
  agent: Diff;
  reference: Diff;
  hidden: Diff;
  context: GradeContext;
}

export async function loadSubmission(
  testCase: PatchCase,
  evidence: PatchEvidence,
  context: GradeContext,
): Promise<Submission> {
  const load = async (blob: string | undefined): Promise<Diff> => {
    const bytes = blob === undefined ? Buffer.alloc(0) : await context.services.blobs.get(blob);
    try {
      return { bytes, files: parseDiff(new TextDecoder().decode(bytes)) };
    } catch (error) {
      if (evidence.rejected === undefined) throw error;
      return { bytes, files: [] };
    }
  };
  const [snapshot, agent, reference, hidden] = await Promise.all([
    openSnapshot(testCase.snapshot, context.services),
    load(evidence.patch),
    load(testCase.reference),
    load(testCase.test?.patch),
  ]);
  return { testCase, snapshot, agent, reference, hidden, context };
}
