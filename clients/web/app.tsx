import type { ReactNode } from 'react';
import { AttemptPage } from './attempt/attempt-page.js';
import { CampaignList } from './campaigns/campaign-list.js';
import { CampaignPage } from './campaigns/campaign-page.js';
import { ConnectionNotice } from './data/answered.js';
import { snapshot } from './data/source.js';
import { usePlace } from './navigation/place.js';
import { useArrival } from './navigation/use-arrival.js';
import { Contained, Message } from './parts/message.js';
import { ThemeButton } from './parts/theme-button.js';
import { RunPage } from './run/run-page.js';
import { RunList } from './runs/run-list.js';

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
