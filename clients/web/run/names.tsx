import type { ReactNode } from 'react';
import { rankOf } from '../../../domain/report/layout/variant-fields.js';
import { Badge } from '../parts/badge.js';
import { visible } from '../parts/text.js';
import { type Standing, useRun } from './run-context.js';

export function VariantLink({ id }: { id: string }): ReactNode {
  return (
    <a className="name" href={useRun().link('variant', { variant: id })}>
      {visible(id)}
    </a>
  );
}

export function CaseLink({ id }: { id: string }): ReactNode {
  return (
    <a className="name" href={useRun().link('case', { case: id })}>
      {visible(id)}
    </a>
  );
}

export function Labels({ labels }: { labels: Record<string, string> }): ReactNode {
  return Object.entries(labels).map(([name, value]) => (
    <Badge key={name}>{visible(`${name}: ${value}`)}</Badge>
  ));
}

/** What stands for a variant in a chart: its rank, and where it shares that, a letter, as in 1a, 1b, 3. */
export function shortNameOf(variant: Standing, ranked: Standing[]): string {
  const rank = rankOf(variant, ranked);
  const tied = ranked.filter((other) => rankOf(other, ranked) === rank);
  return tied.length > 1 ? `${rank}${(10 + tied.indexOf(variant)).toString(36)}` : String(rank);
}
