import { type Command, Option } from 'commander';
import type { CampaignStatus } from '../../../domain/campaigns/status.js';
import type { CreateCampaignOptions } from '../../sdk/create-campaign.js';
import { type GateFlags, gateOptions, splitGateFlags } from '../gate-options.js';
import { group, positiveInt, positiveNumber } from '../options.js';
import { print, printJson, say } from '../output.js';

interface CreateFlags extends Omit<CreateCampaignOptions, 'id' | 'gate' | 'webhook'>, GateFlags {
  webhook?: string;
  webhookEnv?: string;
  secretEnv?: string;
  json?: boolean;
}

const sdk = () => import('../../sdk/campaigns.js');

const changes = {
  show: ['showCampaign', "Show a campaign's schedule and its trend"],
  pause: ['pauseCampaign', 'Stop a campaign firing. A run under way goes on'],
  resume: ['resumeCampaign', 'Let a paused campaign fire again'],
  trigger: ['triggerCampaign', 'Fire a campaign now, subject to its overlap policy'],
} as const;

export function register(program: Command): void {
  const campaign = group(program, 'campaign');
  const creating = campaign
    .command('create')
    .description('Put a suite on a schedule')
    .argument('<name>')
    .argument('<suite>', 'a suite file, or a folder that holds suite.yaml')
    .requiredOption('--cron <line>', 'five fields in quotes, such as "30 2 * * *", or @daily, or "@every 6h"')
    .option('--time-zone <zone>', 'such as Europe/Paris (default: UTC)')
    .addOption(
      new Option('--overlap <policy>', 'if the last run is still going (default: skip)').choices([
        'skip',
        'buffer',
        'cancel',
        'allow',
      ]),
    )
    .option('--ref <ref>', 'read the suite from this git branch, tag or commit at each firing')
    .option('--repo <source>', 'the repository, a path or URL, where it is not the one that holds the suite')
    .option('--max-usd <dollars>', 'the cap on each run', positiveNumber)
    .option(
      '--hold <duration>',
      'how long a run that paused itself waits before it is cancelled (default: 12h)',
    )
    .option('--baseline <run>', 'compare with this run, not with the previous firing')
    .option('--until-decided', 'stop each run once its gate is decided')
    .option('--webhook <url>', 'post here on a regression, a failure or a cap')
    .option('--webhook-env <variable>', "the workers' variable that holds that URL")
    .option(
      '--secret-env <variable>',
      'their variable for the signing secret (default: RETRIAL_WEBHOOK_SECRET)',
    )
    .option('--select <regex>', 'only the cases whose id matches')
    .option('--attempts <n>', 'per case and variant', positiveInt)
    .option('--model <provider/name>', 'use this model in every variant that has one')
    .option('--json', 'print JSON')
    .action(create);
  for (const option of gateOptions()) creating.addOption(option);

  campaign
    .command('list')
    .description('List campaigns')
    .option('--json', 'print JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const all = await (await sdk()).listCampaigns();
      if (json) printJson(all);
      else print((await import('../../render/campaign.js')).campaignListText(all));
    });

  for (const [name, [method, description]] of Object.entries(changes)) {
    campaign
      .command(name)
      .description(description)
      .argument('<name>')
      .option('--firings <n>', 'how many of the latest to show', positiveInt, name === 'show' ? 20 : 1)
      .option('--json', 'print JSON')
      .action(async (id: string, { json, firings }: { json?: boolean; firings: number }) =>
        show(await (await sdk())[method](id, { firings }), json),
      );
  }

  campaign
    .command('delete')
    .description('Delete a schedule. Its runs and its trend stay')
    .argument('<name>')
    .action(async (id: string) => {
      await (await sdk()).deleteCampaign(id);
      say(`The campaign ${id} will not fire again. Its runs stay.`);
    });
}

async function create(id: string, suite: string, flags: CreateFlags): Promise<void> {
  const { rules, rest } = splitGateFlags(flags);
  const { json, webhook: url, webhookEnv: urlEnv, secretEnv, ...settings } = rest;
  const { createCampaign } = await import('../../sdk/create-campaign.js');
  const { defaultSecretEnv } = await import('../../../domain/campaigns/campaign.js');
  const webhook = (url ?? urlEnv ?? secretEnv) === undefined ? undefined : { url, urlEnv, secretEnv };
  await show(await createCampaign(suite, { id, ...settings, gate: rules, webhook }), json);
  const variable = secretEnv ?? defaultSecretEnv;
  if (webhook && !process.env[variable])
    say(`Set ${variable} where the workers run, or the webhook goes unsigned.`);
}

async function show(status: CampaignStatus, json?: boolean): Promise<void> {
  if (json) printJson(status);
  else print((await import('../../render/campaign.js')).campaignText(status));
}
