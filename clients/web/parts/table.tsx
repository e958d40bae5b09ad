import type { ReactNode } from 'react';

export interface Field<Row> {
  title: string;
  /** Stands in for the title at the head of the column. */
  head?: ReactNode;
  /** `figure` aligns right, `wide` takes the spare width. */
  className?: string;
  cell(row: Row, position: number): ReactNode;
}

interface TableProps<Row> {
  name: string;
  rows: readonly Row[];
  /** The first heads its row. Those that do not apply are passed as false. */
  fields: (Field<Row> | false)[];
  /** `stacks` turns each row into a card on a narrow screen. Otherwise the table scrolls sideways. */
  className?: string;
}

export function Table<Row>({ name, rows, fields, className }: TableProps<Row>): ReactNode {
  const shown = fields.filter((field) => field !== false).map((field, key) => ({ ...field, key }));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className="scrolls" tabIndex={0}>
      <table aria-label={name} className={className}>
        <thead>
          <tr>
            {shown.map(({ key, title, head, className }) => (
              <th key={key} scope="col" className={className}>
                {head ?? title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, position) => (
            <tr key={position}>
              {shown.map(({ key, title, className, cell }) =>
                key === 0 ? (
                  <th key={key} scope="row" className={className}>
                    {cell(row, position)}
                  </th>
                ) : (
                  <td key={key} className={className} data-title={title}>
                    {cell(row, position)}
                  </td>
                ),
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
