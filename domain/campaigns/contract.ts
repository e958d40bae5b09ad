/** What a campaign passes through Temporal. */
import type { Routing } from '../orchestration/contract.js';
import type { NoticeEvent } from './firing.js';

export interface CampaignInput {
  campaignId: string;
  /** The blob of its record, so that a firing outlives the campaign's deletion. */
  definition: string;
  routing: Routing;
  /** Whether reading its suite needs git. */
  machine: boolean;
  holdMs: number;
}

export interface FiringRef {
  definition: string;
  runId: string;
  workflowId: string;
  at: string;
}

/** Why a firing's run did not go to its own end. */
export interface CutShort {
  state: 'failed' | 'cancelled';
  reason: string;
}

export interface Notice {
  event: NoticeEvent;
  reason: string;
}

export function scheduleIdOf(campaignId: string): string {
  return `campaign/${campaignId}`;
}

/** nightly-20260314-023000-a3f9, which sorts by time. */
export function firingRunId(campaignId: string, at: string, unique: string): string {
  return `${campaignId}-${at.slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${unique.slice(0, 4)}`;
}
