import type { Agent } from '../../../activities/attempt/agents/agent.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import type { PatchCase } from '../schema/case.js';
import { frozenPredictions, predictionsPath } from '../schema/predictions.js';
import { PatchStage } from './environment.js';

/** Replays the patch that another system made for the case. */
export const predictionsAgent: Agent<PatchCase> = {
  async run({ task, variant, stage, services }) {
    const frozen = variant.files[predictionsPath(variant) ?? ''];
    if (!frozen || !(stage instanceof PatchStage)) {
      throw new Fault('permanent', `The predictions of ${variant.id} were not frozen with the run`);
    }
    const blob = new Map(await services.blobs.json(frozen, frozenPredictions)).get(task.id);
    const stop = { reason: 'answered' } as const;
    if (blob === undefined) return { answer: 'There is no prediction for this case.', stop };
    const { applied } = await stage.replay(await services.blobs.get(blob));
    return { answer: applied ? 'Applied the prediction.' : 'The prediction does not apply.', stop };
  },
};
