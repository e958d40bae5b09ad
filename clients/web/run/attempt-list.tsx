import type { ReactNode } from 'react';
import type { Failures } from '../../../domain/report/failures.js';
import { formatMs, formatTokens } from '../../../domain/report/text.js';
import { useAttemptLink } from '../navigation/links.js';
import { OutcomeBadge } from '../parts/badge.js';
import { Paged } from '../parts/paged.js';
import { Table } from '../parts/table.js';
import { visible } from '../parts/text.js';
import { useRun } from './run-context.js';

type Listed = Omit<Failures['attempts'][number], 'tokens'> & { tokens?: number };

/** `by` is what tells these attempts apart. */
export function AttemptList({ attempts, by }: { attempts: Listed[]; by: 'case' | 'variant' }): ReactNode {
  const attemptLink = useAttemptLink();
  const { runId } = useRun().report;
  return (
    <Paged items={attempts} empty="No attempt has ended yet.">
      {(page) => (
        <Table
          name="Attempts"
          className="stacks"
          rows={page}
          fields={[
            {
              title: 'Attempt',
              cell: (row) => (
                <a className="name" href={attemptLink({ ...row, runId })}>
                  {visible(row[by])}&nbsp;#{row.attempt}
                </a>
              ),
            },
            { title: 'Outcome', cell: ({ outcome }) => <OutcomeBadge outcome={outcome} /> },
            { title: 'Why', className: 'wide', cell: ({ reason }) => visible(reason) },
            page.some(({ tokens }) => tokens) && {
              title: 'Tokens',
              className: 'figure',
              cell: ({ tokens }) => formatTokens(tokens ?? null),
            },
            page.some(({ ms }) => ms) && {
              title: 'Time',
              className: 'figure',
              cell: ({ ms }) => formatMs(ms),
            },
          ]}
        />
      )}
    </Paged>
  );
}
