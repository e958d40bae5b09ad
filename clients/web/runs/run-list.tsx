import type { ReactNode } from 'react';
import { formatMs, formatNumber, formatUsd, none, plural } from '../../../domain/report/text.js';
import type { LiveStatus } from '../../api/schemas.js';
import { questions } from '../../render/dashboard/questions.js';
import { Answered } from '../data/answered.js';
import { runLink } from '../navigation/links.js';
import { useParams } from '../navigation/place.js';
import { MorePages } from '../parts/more-pages.js';
import { PageHead, TemporalLink } from '../parts/page-head.js';
import { type Field, Table } from '../parts/table.js';
import { visible, When } from '../parts/text.js';
import { Progress, StateBadge } from './progress.js';

const fields: Field<LiveStatus>[] = [
  {
    title: 'Run',
    cell: ({ runId, suite, parent, campaign, importedFrom }) => (
      <>
        <a className="name" href={runLink(runId)}>
          {runId}
        </a>
        <small>
          {visible(suite)}
          {parent && ` · from ${parent.runId}`}
          {campaign && ` · campaign ${campaign}`}
          {importedFrom && ' · imported'}
        </small>
      </>
    ),
  },
  {
    title: 'State',
    cell: ({ state, timeLeftMs }) => (
      <span>
        <StateBadge state={state} />
        {timeLeftMs !== null && <small>{formatMs(timeLeftMs)} left</small>}
      </span>
    ),
  },
  { title: 'Attempts', cell: (status) => <Progress status={status} /> },
  { title: 'Passed', className: 'figure', cell: ({ tally }) => formatNumber(tally.pass) },
  {
    title: 'Errors',
    className: 'figure',
    cell: ({ tally }) => (tally.error ? formatNumber(tally.error) : none),
  },
  { title: 'Spent', className: 'figure', cell: ({ tally }) => (tally.usd ? formatUsd(tally.usd) : none) },
  { title: 'Started', className: 'figure muted', cell: ({ createdAt }) => <When at={createdAt} /> },
  { title: 'Workflow', cell: ({ uiUrl, importedFrom }) => !importedFrom && <TemporalLink url={uiUrl} /> },
];

export function RunList(): ReactNode {
  return (
    <Answered question={questions.runs(useParams().get('cursor'))} everyMs={3000}>
      {({ items, total, next }) =>
        total === 0 ? (
          <NoRuns />
        ) : (
          <>
            <PageHead title="Runs" about={`${plural(total, 'run')}, newest first`} />
            <div className="card">
              <Table name="Runs" className="stacks" rows={items} fields={fields} />
              <MorePages next={next} />
            </div>
          </>
        )
      }
    </Answered>
  );
}

function NoRuns(): ReactNode {
  return (
    <>
      <PageHead
        title="No runs yet"
        about="Start one in the folder where the server runs. It will appear here by itself."
      />
      <div className="card">
        <pre>
          {'retrial demo              # bundled cases, no model needed\n'}
          {'retrial init              # a suite of your own to edit\n'}
          {'retrial run suite.yaml'}
        </pre>
        <p className="muted">
          Expected some? The server reads the store that <code>RETRIAL_STORE</code> or{' '}
          <code>RETRIAL_HOME</code> names, and otherwise <code>./.retrial</code>.
        </p>
      </div>
    </>
  );
}
