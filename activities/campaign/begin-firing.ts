import type { FiringRef } from '../../domain/campaigns/contract.js';
import { InputError } from '../../domain/problems.js';
import type { ActivityContext } from '../context.js';
import { openFiring } from './open-firing.js';

/** Records a run of the campaign's suite as it now stands. */
export async function beginFiring({ services, signal }: ActivityContext, ref: FiringRef): Promise<void> {
  if (await services.runs.find(ref.runId)) return;
  const { campaignSuite } = await import('./campaign-suite.js');
  const { unpricedModels } = await import('../../adapters/suite-files/preflight.js');
  const { campaign, update } = await openFiring(services, ref);
  const { commit, ...frozen } = await campaignSuite(services, campaign, signal);
  // A commit may have brought in a model with no price, which the cap would not hold.
  const unpriced = await unpricedModels(frozen.suite);
  if (unpriced.length > 0) throw new InputError(unpriced);
  await update({ commit });
  const { id, select, attempts, model } = campaign;
  await services.runs.create({
    format: 1,
    ...frozen,
    id: ref.runId,
    createdAt: ref.at,
    campaign: id,
    choices: { select, attempts, model },
  });
}
