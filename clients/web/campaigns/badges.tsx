import type { ReactNode } from 'react';
import type { Firing } from '../../../domain/campaigns/firing.js';
import { firingOutcome } from '../../../domain/campaigns/outcome.js';
import type { CampaignStatus } from '../../../domain/campaigns/status.js';
import { Badge } from '../parts/badge.js';

const firingTones = {
  pass: 'good',
  regression: 'bad',
  inconclusive: 'unsure',
  running: 'live',
  paused: 'warn',
  finished: 'plain',
  cancelled: 'plain',
  failed: 'warn',
} as const;

export function CampaignBadge({ state }: Pick<CampaignStatus, 'state'>): ReactNode {
  return <Badge tone={state === 'scheduled' ? 'plain' : 'warn'}>{state}</Badge>;
}

export function FiringBadge(firing: Firing): ReactNode {
  const outcome = firingOutcome(firing);
  return <Badge tone={firingTones[outcome]}>{outcome}</Badge>;
}
