import type { Firing } from '../../domain/campaigns/firing.js';
import { firingOutcome, isInTrend, remarksOn, triggerTexts } from '../../domain/campaigns/outcome.js';
import type { CampaignStatus } from '../../domain/campaigns/status.js';
import { list, paragraph, section, table } from '../../domain/report/layout/table.js';
import {
  formatEstimate,
  formatInterval,
  formatPoints,
  formatUsd,
  listOf,
  none,
  plural,
} from '../../domain/report/text.js';
import { noEstimate } from '../../domain/statistics/estimate.js';
import { terminalText } from './terminal.js';

const formatTime = (at: string | undefined) => (at ? `${at.slice(0, 19).replace('T', ' ')} UTC` : none);

export function campaignListText(campaigns: CampaignStatus[]): string {
  if (campaigns.length === 0) return 'There are no campaigns. To make one: retrial campaign create --help';
  return terminalText([
    ...table(campaigns, [
      { title: 'Campaign', cell: ({ id }) => id, words: true },
      { title: 'Cron', cell: ({ cron, timeZone }) => `${cron} ${timeZone}`, words: true },
      { title: 'State', cell: ({ state }) => state, words: true },
      { title: 'Next', cell: ({ nextAt }) => formatTime(nextAt[0]), words: true },
      { title: 'Last', cell: ({ firings }) => outcomeOf(firings.at(-1)), words: true },
    ]),
    ...list([...new Set(campaigns.flatMap(({ reason }) => reason ?? []))], true),
  ]);
}

export function campaignText(campaign: CampaignStatus): string {
  const { id, state, reason, cron, timeZone, overlap, source, baseline, maxUsd, webhook, firings } = campaign;
  const facts = [
    `Schedule: ${cron} (${timeZone}), overlap: ${overlap}`,
    campaign.nextAt.length > 0 && `Next: ${formatTime(campaign.nextAt[0])}`,
    `Suite: ${'frozen' in source ? `as frozen at ${formatTime(campaign.createdAt)}` : `${source.path} at ${source.ref} of ${source.repo}`}`,
    `Baseline: ${baseline ?? `the previous firing${campaign.untilDecided ? ' that made all its attempts' : ''}`}`,
    maxUsd !== undefined && `Cap: ${formatUsd(maxUsd)} a run`,
    webhook !== undefined && `Webhook: ${webhook}`,
    campaign.underWay > 0 && `Under way: ${plural(campaign.underWay, 'firing')}`,
    campaign.skipped > 0 && `Skipped, since the last was still going: ${plural(campaign.skipped, 'firing')}`,
    campaign.missed > 0 && `Missed, since Temporal was down: ${plural(campaign.missed, 'firing')}`,
  ];
  return terminalText([
    ...paragraph(
      campaign.trigger && triggerTexts[campaign.trigger],
      `The campaign ${id} is ${state}.`,
      reason,
    ),
    ...list(
      facts.filter((fact) => fact !== false),
      true,
    ),
    ...section('Trend', [...trend(firings), ...list(firings.flatMap(namedRemarks), true)]),
    ...section('The latest firing', list(firings.at(-1)?.variants.flatMap(findingsOn) ?? [], true)),
  ]);
}

function trend(firings: Firing[]): ReturnType<typeof table> {
  const rows = firings.flatMap((firing) =>
    (firing.variants.length > 0 ? firing.variants : [undefined]).map((variant) => ({ firing, variant })),
  );
  return table(rows, [
    { title: 'Run', cell: ({ firing }) => firing.runId, words: true },
    {
      title: 'Commit',
      cell: ({ firing }) => firing.commit?.slice(0, 7) ?? none,
      when: ({ firing }) => Boolean(firing.commit),
      words: true,
    },
    { title: 'Variant', cell: ({ variant }) => variant?.id ?? none, words: true },
    {
      title: 'Pass rate',
      cell: ({ firing, variant }) =>
        variant ? `${formatEstimate(variant.passRate)}${isInTrend(firing) ? '' : ' (partial)'}` : none,
    },
    { title: 'Change', cell: ({ variant }) => formatPoints(variant?.comparison?.difference.value ?? null) },
    {
      title: 'On these cases',
      when: ({ variant }) => Boolean(variant?.comparison?.onTheseCases),
      cell: ({ variant }) => formatInterval(variant?.comparison?.onTheseCases ?? noEstimate, formatPoints),
    },
    {
      title: 'Outcome',
      cell: ({ firing, variant }) => outcomeOf({ ...firing, verdict: variant?.comparison?.verdict }),
      words: true,
    },
  ]);
}

function findingsOn({ id, comparison }: Firing['variants'][number]): string[] {
  if (!comparison) return [];
  const { verdict, reason, nextStep, summary, beyondLuck = [], warnings = [] } = comparison;
  return [
    [`${id}: ${verdict}.`, reason, nextStep?.text ?? []].flat().join(' '),
    summary,
    ...(beyondLuck.length > 0 ? [`Changed beyond luck: ${listOf(beyondLuck, 10)}.`] : []),
    ...warnings,
  ];
}

function outcomeOf(firing: Firing | undefined): string {
  if (!firing) return none;
  const outcome = firingOutcome(firing);
  return outcome === 'finished' ? 'no baseline' : outcome;
}

function namedRemarks(firing: Firing): string[] {
  return remarksOn(firing).map((remark) => `${firing.runId}: ${remark}`);
}
