import { type ReactNode, useRef } from 'react';
import type { Report } from '../../../domain/report/report.js';
import { formatNumber, formatUsd, plural } from '../../../domain/report/text.js';
import { questions } from '../../render/dashboard/questions.js';
import { Awaited, useAnswer } from '../data/answered.js';
import { canAnswer, Refusal, snapshot } from '../data/source.js';
import { campaignLink, type RunView, runLink, useWhere } from '../navigation/links.js';
import { useParams } from '../navigation/place.js';
import { Select, Tabs } from '../parts/controls.js';
import { Message } from '../parts/message.js';
import { PageHead, TemporalLink } from '../parts/page-head.js';
import { visible, When } from '../parts/text.js';
import { LivePanel } from '../runs/live-panel.js';
import { StateBadge } from '../runs/progress.js';
import { RunControls } from '../runs/run-controls.js';
import { CasePage } from './case-page.js';
import { ComparePage } from './compare-page.js';
import { FailuresPage } from './failures-page.js';
import { Grid } from './grid.js';
import { Leaderboard } from './leaderboard.js';
import { type OpenRun, RunContext, useRun } from './run-context.js';
import { useLiveStatus } from './use-live-status.js';
import { VariantPage } from './variant-page.js';

const views: { id: RunView; tab?: string; View(): ReactNode }[] = [
  { id: 'leaderboard', tab: 'Leaderboard', View: Leaderboard },
  { id: 'grid', tab: 'Grid', View: () => <Grid /> },
  { id: 'compare', tab: 'Compare', View: ComparePage },
  { id: 'failures', tab: 'Why it fails', View: FailuresPage },
  { id: 'variant', View: VariantPage },
  { id: 'case', View: CasePage },
];

export function RunPage({ runId, view }: { runId: string; view: string }): ReactNode {
  const where = useWhere();
  const { data: filtered, error } = useAnswer(questions.report(runId, where));
  // The head and the menus stay while another filter's report is awaited. The figures do not.
  const latest = useRef(filtered);
  latest.current = filtered ?? latest.current;
  const report = latest.current;
  const { data: status, mutate } = useLiveStatus(runId, report);
  const View = views.find(({ id }) => id === view)?.View;
  if (!View) return <Message title="There is no such page">Check the address.</Message>;
  if (!report || error instanceof Refusal) return <Awaited error={error} />;
  const link: OpenRun['link'] = (to, params) => runLink(runId, to, { ...params, where });
  const tabs = views.flatMap(({ id, tab }) =>
    tab ? { title: tab, href: link(id), current: id === view } : [],
  );
  const { missing, planned } = report.progress;
  return (
    <RunContext value={{ report, where, link }}>
      <PageHead
        title={runId}
        badges={status && <StateBadge state={status.state} />}
        about={<Scope report={report} />}
        actions={
          status && (
            <>
              {!status.importedFrom && <TemporalLink url={status.uiUrl} />}
              <RunControls
                status={status}
                attempts={report.attempts}
                onChange={(next) => mutate(next, { revalidate: false })}
              />
            </>
          )
        }
      />
      {status && status.state !== 'finished' && <LivePanel status={status} />}
      {filtered?.fork && <p className="notice live">{visible(filtered.fork.summary)}</p>}
      {filtered && missing > 0 && (snapshot || status?.state === 'finished') && (
        <p className="notice warn">
          {formatNumber(missing)} of {plural(planned, 'attempt')} were not made, and are in no figure.
        </p>
      )}
      <div className="toolbar">
        <Tabs name="Views of this run" tabs={tabs} />
        <Filters />
      </div>
      <div className="stack">
        {!filtered ? <Awaited error={error} /> : report.cases.length === 0 ? <NoCases /> : <View />}
      </div>
    </RunContext>
  );
}

function NoCases(): ReactNode {
  return (
    <p className="empty">
      No cases match these filters. <a href={useParams().href({ where: undefined })}>Clear the filters</a>
    </p>
  );
}

/** How many of a rerun's attempts are its parent's, and how many its own. */
function keptAndMade({ variants, spend }: Report): string {
  const ended = variants.reduce(
    (count, { scored, errors, unscored, extra }) => count + scored + errors + unscored + extra,
    0,
  );
  const kept = Math.min(spend.inherited.attempts, ended);
  return `${plural(kept, 'attempt')} kept, ${formatNumber(ended - kept)} made`;
}

function Scope({ report }: { report: Report }): ReactNode {
  const { suite, cases, variants, attempts, createdAt, parent, campaign, importedFrom, spend, where } =
    report;
  const filters = Object.entries(where).map((entry) => entry.join('='));
  const { usd, knownUsd } = spend.paid;
  return (
    <span className="dotted">
      {suite !== report.runId && <span>{visible(suite)}</span>}
      <span>
        {plural(cases.length, 'case')}
        {filters.length > 0 && ` with ${visible(filters.join(', '))}`} × {plural(variants.length, 'variant')}{' '}
        × {plural(attempts, 'attempt')}
      </span>
      {knownUsd > 0 && <span>{`${usd === null ? 'at least ' : ''}${formatUsd(knownUsd)} spent`}</span>}
      <When at={createdAt} />
      {importedFrom && <span>imported from {visible(importedFrom)}</span>}
      {parent && (
        <span>
          from {snapshot ? parent.runId : <a href={runLink(parent.runId)}>{parent.runId}</a>} (
          {visible(parent.how)})
        </span>
      )}
      {parent && !report.fork && <span>{keptAndMade(report)}</span>}
      {campaign && !snapshot && <a href={campaignLink(campaign)}>campaign {campaign}</a>}
    </span>
  );
}

/** An export has figures for one filter at a time. */
function Filters(): ReactNode {
  const { report, where } = useRun();
  const params = useParams();
  return (
    <div className="row">
      {report.labels.map(({ name, values }) => {
        const chosen = where.find((filter) => filter.startsWith(`${name}=`)) ?? '';
        const others = snapshot ? [] : where.filter((filter) => filter !== chosen);
        const options = values
          .map((value) => [`${name}=${value}`, value] as const)
          .filter(([filter]) => canAnswer(questions.report(report.runId, [filter])));
        const choose = (filter: string) => params.set({ where: [...others, filter], page: undefined });
        return (
          options.length > 0 && (
            <Select
              key={name}
              label={name}
              value={chosen}
              options={[['', 'all'], ...options]}
              onChange={choose}
            />
          )
        );
      })}
    </div>
  );
}
