import { campaignSuite, freezeWhole } from '../../activities/campaign/campaign-suite.js';
import { CampaignSchedule } from '../../adapters/campaigns/campaign-schedule.js';
import { CampaignStore } from '../../adapters/campaigns/campaign-store.js';
import { gitSourceOf } from '../../adapters/campaigns/git-suite.js';
import { GitError } from '../../adapters/git/git.js';
import { openServices, type Services } from '../../adapters/services.js';
import type { SuiteSource } from '../../adapters/suite-files/load-suite.js';
import { withTemporal } from '../../adapters/temporal/connection.js';
import {
  type CampaignRecord,
  type CampaignSettings,
  campaignSettings,
} from '../../domain/campaigns/campaign.js';
import type { CampaignStatus } from '../../domain/campaigns/status.js';
import type { Env } from '../../domain/env.js';
import { InputError } from '../../domain/problems.js';
import type { SuiteChoices } from '../../domain/runs/choices.js';
import type { FrozenSuite, RunRecord } from '../../domain/runs/run.js';
import { createSchedule, readCampaign } from './campaigns.js';
import { checkPriced } from './check-limits.js';
import { checked } from './checked.js';

export interface CreateCampaignOptions extends CampaignSettings {
  /** Each firing reads the suite from this branch, tag or commit. Without it, the suite is frozen now. */
  ref?: string;
  /** A path or URL, in which the suite's path is then looked up. By default, the repository that holds the suite. */
  repo?: string;
  env?: Env;
}

/** Puts a suite on a schedule. All that a firing will need is checked now. */
export async function createCampaign(
  suite: SuiteSource,
  { env, ...options }: CreateCampaignOptions,
): Promise<CampaignStatus> {
  const services = await openServices(env);
  return startCampaign(services, await prepareCampaign(services, suite, options));
}

export async function prepareCampaign(
  services: Services,
  suite: SuiteSource,
  { ref, repo, ...written }: Omit<CreateCampaignOptions, 'env'>,
): Promise<CampaignRecord> {
  const settings = checked(campaignSettings, written);
  await new CampaignStore(services.store).checkFree(settings.id);
  const baseline = settings.baseline === undefined ? undefined : await services.runs.get(settings.baseline);
  const source = await sourceOf(services, suite, { ...settings, ref, repo });
  const record: CampaignRecord = { format: 1, ...settings, createdAt: new Date().toISOString(), source };
  const frozen = await campaignSuite(services, record).catch((error: unknown) => {
    throw error instanceof GitError ? new InputError([{ field: '--repo', message: error.message }]) : error;
  });
  await checkPriced(frozen.suite);
  if (baseline) checkComparable(baseline, frozen);
  return record;
}

/** Safe to repeat with the same record. */
export function startCampaign(services: Services, campaign: CampaignRecord): Promise<CampaignStatus> {
  const campaigns = new CampaignStore(services.store);
  return withTemporal(services, async (temporal) => {
    await campaigns.create(campaign);
    await createSchedule(services, new CampaignSchedule(temporal, campaign), campaign).catch(
      async (error: unknown) => {
        // After any other failure the schedule may exist, and must not be left with nothing that lists it.
        if (error instanceof InputError) await campaigns.delete(campaign.id);
        throw error;
      },
    );
    return readCampaign(services, temporal, campaign);
  });
}

async function sourceOf(
  services: Services,
  suite: SuiteSource,
  { ref, repo, ...choices }: SuiteChoices & { ref?: string; repo?: string },
): Promise<CampaignRecord['source']> {
  if (ref === undefined && repo === undefined) {
    return {
      frozen: await services.blobs.putJson({ format: 1, ...(await freezeWhole(services, suite, choices)) }),
    };
  }
  if (typeof suite !== 'string') throw new InputError('A suite in a git ref is named by its path.');
  return gitSourceOf(suite, ref?.trim() ?? 'HEAD', repo);
}

/** Refuses a baseline that shares no case or no variant with the suite: the gate could then never give a verdict. */
function checkComparable(baseline: RunRecord, { suite, cases }: FrozenSuite): void {
  if (baseline.fork) {
    const message = `run ${baseline.id} is a fork, whose attempts were picked. Name the run that it came from`;
    throw new InputError([{ field: 'baseline', message }]);
  }
  const lists = {
    variant: [baseline.suite.variants, suite.variants],
    case: [baseline.cases, cases],
  } as const;
  for (const [what, [before, after]] of Object.entries(lists)) {
    const ids = new Set(before.map(({ id }) => id));
    if (after.some(({ id }) => ids.has(id))) continue;
    throw new InputError([
      { field: 'baseline', message: `run ${baseline.id} has no ${what} id in common with the suite` },
    ]);
  }
}
