import type { CaseKind } from '../../../activities/kind.js';
import { openSnapshot } from '../../../adapters/git/snapshot.js';
import { isUrl } from '../../../adapters/git/source.js';
import { storeCommit } from '../../../adapters/git/store-snapshot.js';
import type { PatchCase } from '../schema/case.js';
import { type PatchEvidence, patchEvidence } from '../schema/evidence.js';
import { baselineAgent } from './baseline/baseline.js';
import { PatchStage } from './environment.js';
import { gradePatch } from './grade/grade-patch.js';
import { inspectCase } from './inspect.js';
import { predictionsAgent } from './predictions.js';
import { usesIndex } from './uses-index.js';

export const patchRunner: CaseKind<PatchCase, PatchEvidence> = {
  evidence: patchEvidence,
  replayable: true,
  agents: { predictions: predictionsAgent, baseline: baselineAgent },
  demands: ({ snapshot }, variant) => ({
    checkout: snapshot,
    index: usesIndex(variant) ? snapshot : undefined,
    machine: true,
  }),
  async checkout({ source, snapshot }, { services, signal }) {
    if (source !== undefined) await storeCommit(source, snapshot, services, signal);
  },
  isLocal: ({ source }) => source !== undefined && !isUrl(source),
  async index({ snapshot }, context) {
    const { indexSnapshot } = await import('../../../activities/index/index-snapshot.js');
    await indexSnapshot(await openSnapshot(snapshot, context.services), context);
  },
  open: (task, context) => PatchStage.open(task, context),
  grade: gradePatch,
  lacksReference: ({ reference }) => (reference === undefined ? 'it has no reference' : undefined),
  inspect: inspectCase,
};
