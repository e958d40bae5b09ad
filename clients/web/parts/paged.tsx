import { type ReactNode, useRef } from 'react';
import { formatNumber } from '../../../domain/report/text.js';
import { useParams } from '../navigation/place.js';

interface PagedProps<Item> {
  items: readonly Item[];
  size?: number;
  /** The item whose page shows until the reader turns to another. */
  start?: number;
  empty: string;
  children(page: Item[]): ReactNode;
}

/** Only a page of a long list is ever in the document, which is what keeps large runs and traces quick. */
export function Paged<Item>({ items, size = 50, start = 0, empty, children }: PagedProps<Item>): ReactNode {
  const params = useParams();
  const top = useRef<HTMLDivElement>(null);
  if (items.length === 0) return <p className="empty">{empty}</p>;
  const last = Math.ceil(items.length / size);
  const wanted = Number.parseInt(params.get('page') ?? '', 10) || Math.floor(start / size) + 1;
  const page = Math.min(Math.max(wanted, 1), last);
  const turn = (name: string, to: number) => (
    <button
      type="button"
      aria-disabled={to === page || to < 1 || to > last}
      onClick={() => {
        params.set({ page: Math.min(Math.max(to, 1), last) });
        top.current?.scrollIntoView({ block: 'nearest' });
      }}
    >
      {name}
    </button>
  );
  const pager = last > 1 && (
    <div className="pager">
      <span className="muted">
        {formatNumber((page - 1) * size + 1)}–{formatNumber(Math.min(page * size, items.length))} of{' '}
        {formatNumber(items.length)}
      </span>
      {turn('First', 1)}
      {turn('Previous', page - 1)}
      {turn('Next', page + 1)}
      {turn('Last', last)}
    </div>
  );
  return (
    <>
      <div ref={top}>{pager}</div>
      {children(items.slice((page - 1) * size, page * size))}
      {pager}
    </>
  );
}
