import { CampaignStore } from '../../adapters/campaigns/campaign-store.js';
import type { Services } from '../../adapters/services.js';
import { type CampaignRecord, campaignRecord } from '../../domain/campaigns/campaign.js';
import type { FiringRef } from '../../domain/campaigns/contract.js';
import { type Firing, firing as firingSchema } from '../../domain/campaigns/firing.js';

interface OpenFiring {
  campaigns: CampaignStore;
  campaign: CampaignRecord;
  firing: Firing;
  /** A firing's steps run one after another, so its record has one writer. */
  update(changes: Partial<Firing>): Promise<Firing>;
}

export async function openFiring(
  { store, blobs }: Services,
  { definition, runId, workflowId, at }: FiringRef,
): Promise<OpenFiring> {
  const campaigns = new CampaignStore(store);
  const campaign = await blobs.json(definition, campaignRecord);
  const firing =
    (await campaigns.firing(campaign.id, runId)) ??
    firingSchema.parse({ format: 1, runId, workflowId, at, state: 'running' });
  return {
    campaigns,
    campaign,
    firing,
    async update(changes) {
      const updated = { ...firing, ...changes };
      await campaigns.putFiring(campaign.id, updated);
      return updated;
    },
  };
}
