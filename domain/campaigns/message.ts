import { oneLine } from '../report/text.js';
import type { Notice } from './contract.js';
import type { Firing, NoticeEvent } from './firing.js';

const headlines: Record<NoticeEvent, string> = {
  regression: 'has regressed',
  failure: 'has failed',
  cap: 'has reached its cap',
};

/** A webhook's body. Slack shows `text`; the rest is laid out as Standard Webhooks suggests. */
export function webhookMessage(
  campaign: string,
  { deliveries: _, ...firing }: Firing,
  { event, reason }: Notice,
  timestamp: string,
): object {
  const lines = reason
    .split('\n')
    .slice(0, 10)
    .map((line) => oneLine(line, 1000));
  return {
    text: escapeForSlack(
      [`Retrial campaign ${campaign} ${headlines[event]} (run ${firing.runId}).`, ...lines].join('\n'),
    ),
    mrkdwn: false,
    type: `campaign.${event}`,
    timestamp,
    data: { campaign, reason, firing },
  };
}

/** Otherwise a variant named <!channel> would call the whole channel. */
function escapeForSlack(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
