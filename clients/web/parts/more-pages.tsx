import type { ReactNode } from 'react';
import { useParams } from '../navigation/place.js';

/** Turns the pages of a list that the server pages. */
export function MorePages({ next }: { next: string | null }): ReactNode {
  const params = useParams();
  return (
    <div className="pager">
      {params.get('cursor') && <a href={params.href({ cursor: undefined })}>First page</a>}
      {next && <a href={params.href({ cursor: next })}>Next page</a>}
    </div>
  );
}
