import type { ReactNode } from 'react';
import { runLink } from '../navigation/links.js';
import { visible } from '../parts/text.js';
import { useRun } from './run-context.js';

export function NotInRun({ what, id }: { what: string; id: string }): ReactNode {
  const { report, where } = useRun();
  return (
    <p className="empty">
      There is no {what} named “{visible(id)}” in this run{where.length > 0 && ', under these filters'}.{' '}
      <a href={runLink(report.runId, 'grid')}>See all of its cases and variants</a>
    </p>
  );
}
