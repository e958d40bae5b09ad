import type { CampaignRecord } from '../../domain/campaigns/campaign.js';
import type { FiringRef } from '../../domain/campaigns/contract.js';
import { InputError } from '../../domain/problems.js';
import { contendersOf } from '../../domain/report/selection.js';
import { stoppingEarly } from '../../domain/runs/looks.js';
import { orderFor, type RunRecord } from '../../domain/runs/run.js';
import type { ActivityContext } from '../context.js';
import { openFiring } from './open-firing.js';

/** Records a run of the campaign's suite as it now stands. */
export async function beginFiring({ services, signal }: ActivityContext, ref: FiringRef): Promise<void> {
  if (await services.runs.find(ref.runId)) return;
  const { campaignSuite } = await import('./campaign-suite.js');
  const { unpricedModels } = await import('../../adapters/suite-files/preflight.js');
  const { campaigns, campaign, update } = await openFiring(services, ref);
  const { commit, ...frozen } = await campaignSuite(services, campaign, signal);
  // A commit may have brought in a model with no price, which the cap would not hold.
  const unpriced = await unpricedModels(frozen.suite);
  if (unpriced.length > 0) throw new InputError(unpriced);
  await update({ commit });
  const { id, select, attempts, model } = campaign;
  const run: RunRecord = {
    format: 1,
    ...frozen,
    id: ref.runId,
    createdAt: ref.at,
    campaign: id,
    choices: { select, attempts, model },
    order: orderFor(frozen.suite),
  };
  const baselineId =
    campaign.untilDecided && (campaign.baseline ?? (await campaigns.previousFinished(id, ref))?.runId);
  const baseline = baselineId ? await services.runs.find(baselineId) : undefined;
  await services.runs.create(baseline ? against(baseline, run, campaign) : run);
}

/** A firing whose cases or variants are new makes all its attempts, so that it can be the next baseline. */
function against(baseline: RunRecord, run: RunRecord, campaign: CampaignRecord): RunRecord {
  const known = new Set(baseline.suite.variants.map(({ id }) => id));
  const pairs = contendersOf(run.suite.variants).map(({ id }) => ({ baseline: id, candidate: id }));
  const contents = ({ cases }: RunRecord) => JSON.stringify(cases.map(({ id, blob }) => [id, blob]));
  const isAlike = campaign.baseline !== undefined || contents(baseline) === contents(run);
  return isAlike && pairs.every((pair) => known.has(pair.baseline))
    ? stoppingEarly(run, { baselineRun: baseline.id, pairs, rules: campaign.gate })
    : run;
}
