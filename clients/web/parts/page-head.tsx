import { type ReactNode, useEffect } from 'react';
import { visible } from './text.js';

interface PageHeadProps {
  title: string;
  /** Links to the pages above this one. */
  trail?: ReactNode;
  badges?: ReactNode;
  about?: ReactNode;
  actions?: ReactNode;
}

export function PageHead({ title, trail, badges, about, actions }: PageHeadProps): ReactNode {
  useEffect(() => {
    document.title = `${visible(title)} · Retrial`;
  }, [title]);
  return (
    <header className="page-head">
      <div>
        {trail && <p className="trail">{trail}</p>}
        <div className="row">
          <h1>{visible(title)}</h1>
          {badges}
        </div>
        {about && <p className="muted">{about}</p>}
      </div>
      <div className="row">{actions}</div>
    </header>
  );
}

export function TemporalLink({ url }: { url?: string }): ReactNode {
  if (!url) return null;
  return (
    <a className="outside" href={url} target="_blank" rel="noreferrer">
      Temporal <span aria-hidden="true">↗</span>
    </a>
  );
}
