import type { KeyboardEvent, ReactNode } from 'react';
import type { Cell } from '../../../domain/report/cell.js';
import { bestFirst } from '../../../domain/report/layout/variant-fields.js';
import { formatPercent } from '../../../domain/report/text.js';
import { useParams } from '../navigation/place.js';
import { Card } from '../parts/card.js';
import { type Filter, SearchBox, useFilter } from '../parts/controls.js';
import { Marks, MarksKey } from '../parts/marks.js';
import { Paged } from '../parts/paged.js';
import { Table } from '../parts/table.js';
import { patternOf, visible } from '../parts/text.js';
import { CaseLink, VariantLink } from './names.js';
import { type CaseRow, useRun } from './run-context.js';

const filters: Filter<Cell>[] = [
  { title: 'Failing', fits: ({ passes, scored }) => passes < scored },
  { title: 'Flaky', fits: ({ stability }) => stability === 'flaky' },
  { title: 'Errors', fits: ({ errors, unscored }) => errors + unscored > 0 },
];

/** Cases by variants, or by the one variant that is named. */
export function Grid({ only }: { only?: string }): ReactNode {
  const { runId, cases, variants } = useRun().report;
  const [filter, filterControl] = useFilter(filters);
  const sought = patternOf(useParams().get('q'));
  const columns = bestFirst(variants).filter(({ id }) => id === (only ?? id));
  const cellOf = ({ cells }: CaseRow, id: string) => cells.filter(({ variant }) => variant === id);
  const rows = cases.filter(
    (row) => (sought?.test(row.id) ?? true) && (only ? cellOf(row, only) : row.cells).some(filter.fits),
  );
  const fields = columns.map(({ id, passRate }) => ({
    title: id,
    head: (
      <>
        <VariantLink id={id} />
        <small>{formatPercent(passRate.value)}</small>
      </>
    ),
    cell: (row: CaseRow) =>
      cellOf(row, id).map((cell) => <Marks key={id} runId={runId} caseId={row.id} cell={cell} />),
  }));
  const reason = {
    title: 'First failure',
    className: 'wide muted',
    cell: (row: CaseRow) =>
      visible(cellOf(row, only ?? '')[0]?.attempts.find(({ outcome }) => outcome !== 'pass')?.reason ?? ''),
  };
  return (
    <Card
      title={only ? 'Its cases' : 'Every attempt'}
      about="Each mark opens its attempt. The arrow keys move between marks."
      controls={
        <>
          <SearchBox label="Find a case" />
          {filterControl}
        </>
      }
    >
      <MarksKey />
      <Paged items={rows} empty="No case fits.">
        {(page) => (
          // biome-ignore lint/a11y/noStaticElementInteractions: it only listens to the links inside it
          <div onKeyDown={moveFocus}>
            <Table
              name="Attempts by case and variant"
              className={only ? 'stacks' : 'grid'}
              rows={page}
              fields={[
                { title: 'Case', cell: ({ id }) => <CaseLink id={id} /> },
                ...fields,
                !!only && reason,
              ]}
            />
          </div>
        )}
      </Paged>
    </Card>
  );
}

const moves: Record<string, [down: number, right: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const move = moves[event.key];
  if (!move || event.altKey || event.metaKey) return;
  const rows = [...event.currentTarget.querySelectorAll('tbody tr')].map((row) => [
    ...row.querySelectorAll('a'),
  ]);
  const focused = event.target as HTMLAnchorElement;
  const row = rows.findIndex((links) => links.includes(focused));
  const column = rows[row]?.indexOf(focused);
  if (column === undefined) return;
  event.preventDefault();
  const links = rows[row + move[0]] ?? [];
  links[Math.min(column + move[1], links.length - 1)]?.focus();
}
