import type { Agent } from '../../../activities/attempt/agents/agent.js';
import type { StepContext } from '../../../activities/context.js';
import type { KindRunner } from '../../../activities/kind.js';
import { applyPatch, checkPatch } from '../../../adapters/git/apply.js';
import { openSnapshot } from '../../../adapters/git/snapshot.js';
import { isUrl } from '../../../adapters/git/source.js';
import { storeCommit } from '../../../adapters/git/store-snapshot.js';
import { sha256 } from '../../../adapters/store/keys.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { listOf, oneLine } from '../../../domain/report/text.js';
import type { PatchCase } from '../schema/case.js';
import { type PatchEvidence, patchEvidence } from '../schema/evidence.js';
import { frozenPredictions, predictionsPath } from '../schema/predictions.js';
import { baselineAgent } from './baseline/baseline.js';
import { PatchEnvironment } from './environment.js';
import { gradePatch } from './grade/grade-patch.js';
import { mustApply } from './must-apply.js';
import { startCommitOf } from './setup/start-commit.js';
import { startSandbox } from './start-sandbox.js';
import { usesSearch } from './uses-search.js';

/** Replays the patch that another system made for the case. */
const predictionsAgent: Agent<PatchCase> = {
  async run({ testCase, variant, environment, services }) {
    const frozen = variant.files[predictionsPath(variant) ?? ''];
    if (!frozen || !(environment instanceof PatchEnvironment)) {
      throw new Fault('permanent', `The predictions of ${variant.id} were not frozen with the run`);
    }
    const blob = new Map(await services.blobs.json(frozen, frozenPredictions)).get(testCase.id);
    const stop = { reason: 'answered' } as const;
    if (blob === undefined) return { answer: 'There is no prediction for this case.', stop };
    const { applied } = await environment.replay(await services.blobs.get(blob));
    return { answer: applied ? 'Applied the prediction.' : 'The prediction does not apply.', stop };
  },
};

export const patchRunner: KindRunner<PatchCase, PatchEvidence> = {
  evidence: patchEvidence,
  replayable: () => true,
  agents: { predictions: predictionsAgent, baseline: baselineAgent },
  demands: ({ snapshot, environment: { setup } }, variant) => ({
    checkout: setup ? sha256(JSON.stringify([snapshot, setup])) : snapshot,
    index: usesSearch(variant) && !variant.search ? snapshot : undefined,
    machine: true,
  }),
  async checkout(testCase, { services, signal }) {
    const { source, snapshot, environment } = testCase;
    if (source !== undefined) await storeCommit(source, snapshot, services, signal);
    // Only this step is sure to reach the repository's history.
    if (environment.setup) await startCommitOf(testCase, environment.setup, services, signal);
  },
  isLocal: ({ source }) => source !== undefined && !isUrl(source),
  async index({ snapshot }, context) {
    const { indexSnapshot } = await import('../../../activities/index/index-snapshot.js');
    await indexSnapshot(await openSnapshot(snapshot, context.services), context);
  },
  open: (testCase, context) => PatchEnvironment.open(testCase, context),
  grade: gradePatch,
  async restoreWorkspace(testCase, { patch, rejected }, context) {
    const { services, signal } = context;
    const [snapshot, diff] = await Promise.all([
      openSnapshot(testCase.snapshot, services),
      services.blobs.get(patch),
    ]);
    const sandbox = await startSandbox(testCase, snapshot, context);
    try {
      if (rejected === undefined)
        mustApply("The agent's stored diff", await applyPatch(sandbox, snapshot, diff, { signal }));
      return sandbox;
    } catch (error) {
      await sandbox.stop();
      throw error;
    }
  },
  lacksReference: ({ reference }) => (reference === undefined ? 'it has no reference' : undefined),
  inspect: inspectCase,
};

/** What keeps a case from telling a right patch from a wrong one, as far as can be seen without its tests. */
async function inspectCase(testCase: PatchCase, { services }: StepContext): Promise<string[]> {
  const { test, reference } = testCase;
  const problems: string[] = [];
  if (!test && !reference) problems.push('it has no tests, and no reference for a judge to go by');
  if (test && !test.failToPass?.length && (test.failToPass || test.passToPass?.length)) {
    problems.push('failToPass is empty, so no test has to be fixed');
  }
  const inBoth = test?.failToPass?.filter((id) => test.passToPass?.includes(id)) ?? [];
  if (inBoth.length > 0) problems.push(`both failToPass and passToPass list ${listOf(inBoth, 5)}`);

  const snapshot = await openSnapshot(testCase.snapshot, services);
  for (const [name, blob] of Object.entries({ 'the reference': reference, 'test.patch': test?.patch })) {
    const fit = blob && (await checkPatch(snapshot, await services.blobs.get(blob)));
    if (fit && !fit.applied) problems.push(`${name} does not apply: ${oneLine(fit.detail, 200)}`);
  }
  return problems;
}
