import type { ReactNode } from 'react';
import { type RefObject, useLayoutEffect, useRef, useState } from 'react';
import { AttemptPage } from './attempt/attempt-page.js';
import { CampaignList } from './campaigns/campaign-list.js';
import { CampaignPage } from './campaigns/campaign-page.js';
import { ConnectionNotice } from './data/answered.js';
import { hasToken, signOut, snapshot } from './data/source.js';
import { usePlace } from './navigation/place.js';
import { Contained, Message } from './parts/message.js';
import { RunPage } from './run/run-page.js';
import { RunList } from './runs/run-list.js';

const next: Record<string, string> = { auto: 'light', light: 'dark', dark: 'auto' };
const key = 'retrial-theme';

export function App(): ReactNode {
  const { path, query } = usePlace();
  const subject = [...path, ...['case', 'variant', 'attempt', 'bar'].map((name) => query.get(name))].join(
    '/',
  );
  const content = useArrival(subject);
  const current = (section: string) => ((path[0] ?? 'runs') === section ? 'true' : undefined);
  return (
    <>
      <header className="masthead">
        <button type="button" className="skip" onClick={() => content.current?.focus()}>
          Skip to the content
        </button>
        <a className="brand" href="#/">
          <img src={document.querySelector<HTMLLinkElement>('link[rel=icon]')?.href} alt="" />
          Retrial
        </a>
        {!snapshot && (
          <nav aria-label="Sections">
            <a href="#/runs" aria-current={current('runs')}>
              Runs
            </a>
            <a href="#/campaigns" aria-current={current('campaigns')}>
              Campaigns
            </a>
          </nav>
        )}
        <ThemeButton />
        {hasToken() && (
          <button type="button" className="quiet" onClick={signOut}>
            Sign out
          </button>
        )}
      </header>
      <main ref={content} tabIndex={-1} className="stack">
        {!snapshot && <ConnectionNotice />}
        <Contained key={path.slice(0, 2).join('/')}>{viewOf(path)}</Contained>
      </main>
    </>
  );
}

function viewOf([section = 'runs', id, view = 'leaderboard']: string[]): ReactNode {
  if (section === 'campaigns') return id ? <CampaignPage id={id} /> : <CampaignList />;
  if (section !== 'runs') return <Message title="There is no such page">Check the address.</Message>;
  const runId = id ?? snapshot?.runId;
  if (runId === undefined) return <RunList />;
  return view === 'attempt' ? <AttemptPage runId={runId} /> : <RunPage runId={runId} view={view} />;
}

/** Does on a change of view what a page load would: back to the top, with the keyboard at the content. */
function useArrival(view: string): RefObject<HTMLElement | null> {
  const content = useRef<HTMLElement>(null);
  const shown = useRef(view);
  // A layout effect, so that a view which scrolls to a linked step has the last word.
  useLayoutEffect(() => {
    const isReturn = history.state === view;
    history.replaceState(view, '');
    if (shown.current === view) return;
    shown.current = view;
    // Back and Forward restore their own scroll position.
    if (!isReturn) scrollTo(0, 0);
    if (!document.activeElement?.closest('[data-keeps-focus]'))
      content.current?.focus({ preventScroll: true });
  }, [view]);
  return content;
}

/** A page in a sandboxed frame, as CI servers show reports, is refused storage. */
function storage(): Storage | undefined {
  return origin === 'null' && location.protocol !== 'file:' ? undefined : localStorage;
}

function ThemeButton(): ReactNode {
  const [theme, setTheme] = useState(() => storage()?.getItem(key) ?? 'auto');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    storage()?.setItem(key, theme);
  }, [theme]);
  return (
    <button type="button" className="quiet theme" onClick={() => setTheme(next[theme] ?? 'auto')}>
      <span aria-hidden="true">◐</span> <span className="unseen">Theme: </span>
      {theme}
    </button>
  );
}
