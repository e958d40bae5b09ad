/** Each tone has a sign of its own, so that nothing is told by colour alone. */
import type { ReactNode } from 'react';
import type { Outcome } from '../../../domain/runs/result.js';

export const signs = { good: '✓', bad: '✕', warn: '!', unsure: '?', live: '●', plain: '' };

export type Tone = keyof typeof signs;

export const outcomeTones: Record<Outcome, Tone> = {
  pass: 'good',
  fail: 'bad',
  error: 'warn',
  unscored: 'unsure',
};

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={`badge ${tone}`}>
      {signs[tone] && <span aria-hidden="true">{signs[tone]}</span>}
      {children}
    </span>
  );
}

export function OutcomeBadge({ outcome }: { outcome: Outcome }): ReactNode {
  return <Badge tone={outcomeTones[outcome]}>{outcome}</Badge>;
}
