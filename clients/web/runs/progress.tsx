import type { ReactNode } from 'react';
import { formatNumber } from '../../../domain/report/text.js';
import type { LiveStatus } from '../../api/schemas.js';
import { Badge, type Tone } from '../parts/badge.js';

const stateTones: Record<LiveStatus['state'], Tone> = {
  running: 'live',
  paused: 'warn',
  waiting: 'warn',
  interrupted: 'warn',
  finished: 'plain',
  cancelled: 'plain',
  stopped: 'bad',
};

export function hasEnded({ state }: LiveStatus): boolean {
  return ['finished', 'cancelled', 'stopped'].includes(state);
}

export function doneIn({ tally }: LiveStatus): number {
  return tally.pass + tally.fail + tally.error + tally.unscored;
}

export function StateBadge({ state }: Pick<LiveStatus, 'state'>): ReactNode {
  return <Badge tone={stateTones[state]}>{state}</Badge>;
}

export function Progress({ status }: { status: LiveStatus }): ReactNode {
  const [done, { planned }] = [doneIn(status), status.tally];
  return (
    <span className="progress">
      <progress aria-label="Attempts ended" value={done} max={planned} />
      {formatNumber(done)} of {formatNumber(planned)}
    </span>
  );
}
