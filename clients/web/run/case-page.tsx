import type { ReactNode } from 'react';
import { formatMs, formatTokens, formatUsd, none } from '../../../domain/report/text.js';
import { useParams } from '../navigation/place.js';
import { Badge } from '../parts/badge.js';
import { Card } from '../parts/card.js';
import { Marks } from '../parts/marks.js';
import { Table } from '../parts/table.js';
import { visible } from '../parts/text.js';
import { AttemptList } from './attempt-list.js';
import { Labels, VariantLink } from './names.js';
import { NotInRun } from './not-in-run.js';
import { useRun } from './run-context.js';

export function CasePage(): ReactNode {
  const { runId, cases } = useRun().report;
  const id = useParams().get('case') ?? '';
  const found = cases.find((each) => each.id === id);
  if (!found) return <NotInRun what="case" id={id} />;
  const cells = found.cells.toSorted((a, b) => (b.rate ?? -1) - (a.rate ?? -1));
  const isMetered = cells.some(({ effort }) => effort.totalTokens);
  const unpassed = cells.flatMap(({ variant, attempts }) =>
    attempts
      .filter(({ outcome }) => outcome !== 'pass')
      .map((attempt) => ({ ...attempt, case: id, variant })),
  );
  return (
    <>
      <div className="row">
        <h2 className="subject">{visible(id)}</h2>
        <Badge>{found.kind}</Badge>
        <Labels labels={found.labels} />
      </div>
      <Card title="Each variant on this case">
        <Table
          name="Each variant on this case"
          className="stacks"
          rows={cells}
          fields={[
            { title: 'Variant', cell: ({ variant }) => <VariantLink id={variant} /> },
            { title: 'Attempts', cell: (cell) => <Marks runId={runId} caseId={id} cell={cell} /> },
            { title: 'Passed', className: 'figure', cell: ({ passes, scored }) => `${passes} of ${scored}` },
            { title: 'Stability', className: 'wide', cell: ({ stability }) => stability ?? none },
            cells.some(({ effort }) => effort.ms) && {
              title: 'Time',
              className: 'figure',
              cell: ({ effort }) => formatMs(effort.ms),
            },
            isMetered && {
              title: 'Tokens',
              className: 'figure',
              cell: ({ effort }) => formatTokens(effort.totalTokens),
            },
            isMetered && { title: 'Cost', className: 'figure', cell: ({ effort }) => formatUsd(effort.usd) },
          ]}
        />
      </Card>
      {unpassed.length > 0 && (
        <Card title="Attempts that did not pass">
          <AttemptList attempts={unpassed} by="variant" />
        </Card>
      )}
    </>
  );
}
