import { z } from 'zod';
import { gateRules } from '../report/gate-rules.js';
import { suiteChoices } from '../runs/choices.js';
import { runRecord } from '../runs/run.js';
import { contentHash, duration, handle, hasNoCredentials, variableName } from '../suite/fields.js';
import { cron, timeZone } from './cron.js';

/** Leaves room in a run's id for the time of its firing. */
export const campaignId = handle.max(70);

const overlap = z
  .enum(['skip', 'buffer', 'cancel', 'allow'])
  .describe('When the last run is still going: drop the firing, queue one, cancel that run, or run both');

export const webhookUrl = z
  .url({ protocol: /^https?$/, error: 'expected an http or https URL' })
  .refine(hasNoCredentials, 'a user name or password in the URL cannot be sent');

export const defaultSecretEnv = 'RETRIAL_WEBHOOK_SECRET';

const webhook = z
  .strictObject({
    url: webhookUrl.optional(),
    urlEnv: variableName
      .optional()
      .describe("The workers' variable that holds the URL, where that is a secret"),
    secretEnv: variableName
      .default(defaultSecretEnv)
      .describe("The workers' variable that holds the signing secret"),
  })
  .refine(({ url, urlEnv }) => !url !== !urlEnv, 'give either url or urlEnv');

/** What a person decides about a campaign, apart from its suite. */
export const campaignSettings = z.strictObject({
  id: campaignId,
  cron,
  timeZone: timeZone.default('UTC'),
  overlap: overlap.default('skip'),
  maxUsd: z.number().positive().optional().describe("The cap on each run, in place of the suite's"),
  hold: duration.default('12h').describe('How long a run that paused itself waits before it is cancelled'),
  baseline: handle.optional().describe('The run to compare with. The previous firing by default'),
  gate: gateRules.prefault({}),
  untilDecided: z.boolean().optional().describe('Stop each run once its gate is decided'),
  webhook: webhook.optional(),
  ...suiteChoices.shape,
});

const gitSource = z.object({
  repo: z.string(),
  ref: z.string(),
  path: z.string().describe("The suite's file, from the top of the repository"),
});

export const campaignRecord = campaignSettings.extend({
  format: z.literal(1),
  createdAt: z.iso.datetime(),
  source: z.union([gitSource, z.object({ frozen: contentHash })]),
});

/** The blob that `source.frozen` names. */
export const frozenSuite = runRecord.pick({ suite: true, cases: true, caveats: true, mounts: true });

export type GitSource = z.infer<typeof gitSource>;
export type CampaignSettings = z.input<typeof campaignSettings>;
export type CampaignRecord = z.infer<typeof campaignRecord>;
