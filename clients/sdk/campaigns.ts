import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { CampaignSchedule } from '../../adapters/campaigns/campaign-schedule.js';
import { CampaignStore } from '../../adapters/campaigns/campaign-store.js';
import { liveFirings } from '../../adapters/campaigns/live-firings.js';
import { openServices, type Services } from '../../adapters/services.js';
import { type Temporal, withTemporal } from '../../adapters/temporal/connection.js';
import { hasWorker, machineQueueOf, sharedRouting } from '../../adapters/temporal/queues.js';
import type { CampaignRecord } from '../../domain/campaigns/campaign.js';
import type { CampaignStatus } from '../../domain/campaigns/status.js';
import type { Env } from '../../domain/env.js';
import { ConflictError } from '../../domain/problems.js';
import { toMs } from '../../domain/suite/fields.js';

export interface CampaignOptions {
  /** How many of the latest firings to give. */
  firings?: number;
  env?: Env;
}

export function showCampaign(id: string, options: CampaignOptions = {}): Promise<CampaignStatus> {
  return afterChange(id, options, async () => undefined);
}

/** Stops it firing. A run under way goes on. */
export function pauseCampaign(id: string, options: CampaignOptions = {}): Promise<CampaignStatus> {
  return afterChange(id, options, async (schedule) => (await existing(schedule, id)).setPaused(true));
}

/** Also gives it a schedule again where Temporal has lost it. */
export function resumeCampaign(id: string, options: CampaignOptions = {}): Promise<CampaignStatus> {
  return afterChange(id, options, async (schedule, campaign, services) => {
    await createSchedule(services, schedule, campaign);
    await schedule.setPaused(false);
  });
}

/** Fires it now, even if it is paused, subject to its overlap policy. Calls with one `requestId` fire it once. */
export async function triggerCampaign(
  id: string,
  { requestId = randomUUID(), ...options }: CampaignOptions & { requestId?: string } = {},
): Promise<CampaignStatus> {
  let trigger: CampaignStatus['trigger'];
  const status = await afterChange(id, options, async (schedule) => {
    trigger = await (await existing(schedule, id)).trigger(requestId);
  });
  return { ...status, trigger };
}

/** Its runs and its trend stay, and a run under way goes on. */
export async function deleteCampaign(id: string, options: { env?: Env } = {}): Promise<void> {
  const services = await openServices(options.env);
  const campaigns = new CampaignStore(services.store);
  const campaign = await campaigns.get(id);
  await withTemporal(services, (temporal) => new CampaignSchedule(temporal, campaign).delete());
  await campaigns.delete(id);
}

/** By name, each with its last firing. */
export async function listCampaigns({ firings = 1, env }: CampaignOptions = {}): Promise<CampaignStatus[]> {
  const services = await openServices(env);
  const all = await new CampaignStore(services.store).all();
  if (all.length === 0) return [];
  return withTemporal(services, (temporal) =>
    pMap(all, (campaign) => readCampaign(services, temporal, campaign, firings), { concurrency: 8 }),
  );
}

export async function createSchedule(
  { blobs, env }: Services,
  schedule: CampaignSchedule,
  campaign: CampaignRecord,
): Promise<void> {
  await schedule.create({
    campaignId: campaign.id,
    definition: await blobs.putJson(campaign),
    routing: sharedRouting(env),
    machine: 'repo' in campaign.source,
    holdMs: toMs(campaign.hold),
  });
}

export async function readCampaign(
  { store }: Services,
  temporal: Temporal,
  campaign: CampaignRecord,
  firings = 100,
): Promise<CampaignStatus> {
  const { format: _, webhook, ...settings } = campaign;
  const schedule = new CampaignSchedule(temporal, campaign);
  const described = await schedule.describe();
  const unserved = described && (await unservedQueue(temporal, campaign, described.action.taskQueue));
  const paused = described?.state.paused;
  return {
    ...settings,
    webhook: webhook && (webhook.url ? new URL(webhook.url).host : `$${webhook.urlEnv}`),
    state: !described ? 'unscheduled' : paused ? 'paused' : unserved ? 'waiting' : 'scheduled',
    reason: described ? unserved : noSchedule(campaign.id),
    nextAt: paused ? [] : (described?.info.nextActionTimes.slice(0, 3).map((at) => at.toISOString()) ?? []),
    underWay: described?.info.runningActions.length ?? 0,
    skipped: described?.info.numActionsSkippedOverlap ?? 0,
    missed: described?.info.numActionsMissedCatchupWindow ?? 0,
    uiUrl: schedule.uiUrl,
    firings: await liveFirings(new CampaignStore(store), temporal, campaign.id, firings),
  };
}

async function afterChange(
  id: string,
  { firings, env }: CampaignOptions,
  change: (schedule: CampaignSchedule, campaign: CampaignRecord, services: Services) => Promise<void>,
): Promise<CampaignStatus> {
  const services = await openServices(env);
  const campaign = await new CampaignStore(services.store).get(id);
  return withTemporal(services, async (temporal) => {
    await change(new CampaignSchedule(temporal, campaign), campaign, services);
    return readCampaign(services, temporal, campaign, firings);
  });
}

async function existing(schedule: CampaignSchedule, id: string): Promise<CampaignSchedule> {
  if (await schedule.describe()) return schedule;
  throw new ConflictError(noSchedule(id));
}

function noSchedule(id: string): string {
  return `Temporal has no schedule for it. To make one: retrial campaign resume ${id}`;
}

async function unservedQueue(
  temporal: Temporal,
  { source }: CampaignRecord,
  queue: string,
): Promise<string | undefined> {
  const advice = (name: string) =>
    `No worker serves the task queue ${name}. Keep one up: retrial serve, or retrial worker`;
  if (!(await hasWorker(temporal, queue))) return advice(queue);
  const served = 'frozen' in source || (await hasWorker(temporal, machineQueueOf(queue), 'activity'));
  return served ? undefined : advice(machineQueueOf(queue));
}
