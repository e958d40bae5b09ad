import { postWebhook } from '../../adapters/campaigns/webhook.js';
import { webhookUrl } from '../../domain/campaigns/campaign.js';
import type { FiringRef, Notice } from '../../domain/campaigns/contract.js';
import { webhookMessage } from '../../domain/campaigns/message.js';
import type { ActivityContext } from '../context.js';
import { openFiring } from './open-firing.js';

/** Posts to the campaign's webhook once, and records how it went. True where trying again could help. */
export async function notify(
  { services }: ActivityContext,
  ref: FiringRef,
  id: string,
  notice: Notice,
): Promise<boolean> {
  const { campaign, firing, update } = await openFiring(services, ref);
  const { webhook } = campaign;
  if (!webhook) return false;
  const at = new Date().toISOString();
  const secret = services.env[webhook.secretEnv]?.trim();
  const url = webhookUrl.safeParse(webhook.url ?? services.env[webhook.urlEnv ?? '']?.trim()).data;
  const failure = url
    ? await postWebhook(url, id, webhookMessage(campaign.id, firing, notice, at), secret, services.env)
    : { error: `The worker's ${webhook.urlEnv} does not hold a URL`, worthRetrying: false };
  const delivery = { id, event: notice.event, at, signed: Boolean(secret), error: failure?.error };
  await update({ deliveries: [...firing.deliveries.filter((each) => each.id !== id), delivery] });
  return failure?.worthRetrying ?? false;
}
