import type { ReactNode } from 'react';
import { Badge } from '../parts/badge.js';
import { visible } from '../parts/text.js';
import { useRun } from './run-context.js';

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
