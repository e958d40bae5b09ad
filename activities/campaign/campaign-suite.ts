import { withGitSuite } from '../../adapters/campaigns/git-suite.js';
import { withMountHashes } from '../../adapters/reruns/hash-mounts.js';
import type { Services } from '../../adapters/services.js';
import { loadSuite, type SuiteSource } from '../../adapters/suite-files/load-suite.js';
import { type CampaignRecord, frozenSuite } from '../../domain/campaigns/campaign.js';
import type { SuiteChoices } from '../../domain/runs/choices.js';
import type { FrozenSuite } from '../../domain/runs/run.js';
import { checkoutLocal } from '../checkout/local.js';

/** Freezes a suite with all that only this machine has, so that any worker can run it at any later time. */
export async function freezeWhole(
  services: Services,
  source: SuiteSource,
  { select, attempts, model }: SuiteChoices,
  signal?: AbortSignal,
): Promise<FrozenSuite> {
  // `suiteFile` is dropped: it may lie in a clone that later firings check out again, so a rerun must not read it
  // as this run's suite.
  const { suiteFile: _, ...frozen } = await loadSuite(source, services, {
    select,
    attempts,
    model,
    runsHere: false,
  });
  await checkoutLocal(services, frozen, signal);
  return withMountHashes(services, frozen);
}

/** What a campaign would run if it fired now. */
export async function campaignSuite(
  services: Services,
  campaign: CampaignRecord,
  signal?: AbortSignal,
): Promise<FrozenSuite & { commit?: string }> {
  const { id, source, maxUsd } = campaign;
  const freezeCommit = async (file: string, commit: string) => ({
    ...(await freezeWhole(services, file, campaign, signal)),
    commit,
  });
  const frozen = await ('frozen' in source
    ? services.blobs.json(source.frozen, frozenSuite)
    : withGitSuite(services, id, source, freezeCommit, signal));
  return { ...frozen, suite: { ...frozen.suite, maxUsd: maxUsd ?? frozen.suite.maxUsd } };
}
