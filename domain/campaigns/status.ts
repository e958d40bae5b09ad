import { z } from 'zod';
import { campaignRecord } from './campaign.js';
import { firing } from './firing.js';

export const campaignStatus = z.object({
  ...campaignRecord.omit({ format: true, webhook: true }).shape,
  webhook: z.string().optional().describe('Its host or its variable. The rest of a URL is often a secret'),
  state: z
    .enum(['scheduled', 'paused', 'waiting', 'unscheduled'])
    .describe('waiting: no worker serves its queue. unscheduled: Temporal has no schedule for it'),
  reason: z.string().optional(),
  nextAt: z.array(z.iso.datetime()),
  underWay: z.int().describe('Firings that have started and not ended'),
  skipped: z.int().describe('Firings dropped because the last was still going'),
  missed: z.int().describe('Firings dropped because Temporal was down'),
  trigger: z
    .enum(['started', 'queued', 'skipped'])
    .optional()
    .describe('In the answer to a trigger, once Temporal has acted on it'),
  uiUrl: z.string().optional(),
  firings: z.array(firing).describe('The latest, oldest first'),
});

export type CampaignStatus = z.infer<typeof campaignStatus>;
