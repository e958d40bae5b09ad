import type { ReactNode } from 'react';
import { none } from '../../../domain/report/text.js';
import { questions } from '../../render/dashboard/questions.js';
import { Answered } from '../data/answered.js';
import { campaignLink } from '../navigation/links.js';
import { useParams } from '../navigation/place.js';
import { MorePages } from '../parts/more-pages.js';
import { PageHead } from '../parts/page-head.js';
import { Table } from '../parts/table.js';
import { When } from '../parts/text.js';
import { CampaignBadge, FiringBadge } from './badges.js';

export function CampaignList(): ReactNode {
  return (
    <Answered question={questions.campaigns(useParams().get('cursor'))} everyMs={10_000}>
      {({ items, total, next }) => (
        <>
          <PageHead
            title={total === 0 ? 'No campaigns yet' : 'Campaigns'}
            about="A campaign runs a suite on a schedule, and compares each run with a baseline."
          />
          <div className="card">
            {total === 0 ? (
              <pre>retrial campaign create --help</pre>
            ) : (
              <Table
                name="Campaigns"
                className="stacks"
                rows={items}
                fields={[
                  {
                    title: 'Campaign',
                    cell: ({ id }) => (
                      <a className="name" href={campaignLink(id)}>
                        {id}
                      </a>
                    ),
                  },
                  { title: 'State', cell: ({ state }) => <CampaignBadge state={state} /> },
                  {
                    title: 'Schedule',
                    cell: ({ cron, timeZone }) => (
                      <span>
                        <code>{cron}</code> {timeZone}
                      </span>
                    ),
                  },
                  {
                    title: 'Last run',
                    cell: ({ firings }) =>
                      firings.slice(-1).map((last) => <FiringBadge key={last.runId} {...last} />),
                  },
                  { title: 'Next', cell: ({ nextAt: [at] }) => (at ? <When at={at} /> : none) },
                ]}
              />
            )}
            <MorePages next={next} />
          </div>
        </>
      )}
    </Answered>
  );
}
