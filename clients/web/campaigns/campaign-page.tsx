import type { ReactNode } from 'react';
import { useSWRConfig } from 'swr';
import type { Firing } from '../../../domain/campaigns/firing.js';
import type { CampaignStatus } from '../../../domain/campaigns/status.js';
import { formatPercent, formatPoints, formatUsd, none, plural } from '../../../domain/report/text.js';
import { questions } from '../../render/dashboard/questions.js';
import { Answered, useMayWrite } from '../data/answered.js';
import { send } from '../data/source.js';
import { useAction } from '../data/use-action.js';
import { runLink } from '../navigation/links.js';
import { AskFirst } from '../parts/ask-first.js';
import { Card } from '../parts/card.js';
import { PageHead, TemporalLink } from '../parts/page-head.js';
import { Paged } from '../parts/paged.js';
import { Table } from '../parts/table.js';
import { visible, When } from '../parts/text.js';
import { CampaignBadge, FiringBadge } from './badges.js';
import { Trend } from './trend.js';

export function CampaignPage({ id }: { id: string }): ReactNode {
  return (
    <Answered question={questions.campaign(id)} everyMs={10_000}>
      {(campaign) => <Campaign {...campaign} />}
    </Answered>
  );
}

function Campaign({
  id,
  state,
  reason,
  cron,
  timeZone,
  baseline,
  nextAt,
  uiUrl,
  firings,
}: CampaignStatus): ReactNode {
  const variants = [...new Set(firings.flatMap((firing) => firing.variants.map((variant) => variant.id)))];
  return (
    <>
      <PageHead
        title={id}
        badges={<CampaignBadge state={state} />}
        about={
          <span className="dotted">
            <span>
              <code>{cron}</code> {timeZone}
            </span>
            <span>against {baseline ? <a href={runLink(baseline)}>{baseline}</a> : 'the previous run'}</span>
            {nextAt[0] && (
              <span>
                next <When at={nextAt[0]} />
              </span>
            )}
          </span>
        }
        actions={
          <>
            <TemporalLink url={uiUrl} />
            {useMayWrite() && <Controls id={id} state={state} />}
          </>
        }
      />
      {reason && <p className="notice warn">{visible(reason)}</p>}
      <div className="columns">
        {variants.map((variant) => (
          <Trend key={variant} variant={variant} firings={firings} />
        ))}
      </div>
      <Card title="Runs">
        <Paged items={firings.toReversed()} empty="It has not run yet.">
          {(page) => (
            <Table
              name="Runs"
              className="stacks"
              rows={page}
              fields={[
                {
                  title: 'When',
                  cell: ({ runId, at }) => (
                    <a className="name" href={runLink(runId)}>
                      <When at={at} />
                    </a>
                  ),
                },
                {
                  title: 'Gate',
                  cell: (firing) => (
                    <span title={firing.reason}>
                      <FiringBadge {...firing} />
                    </span>
                  ),
                },
                ...variants.map((variant) => ({
                  title: visible(variant),
                  cell: (firing: Firing) => <Score firing={firing} variant={variant} />,
                })),
                page.some(({ usd }) => usd) && {
                  title: 'Spent',
                  className: 'figure',
                  cell: ({ usd }) => formatUsd(usd),
                },
                page.some(({ commit }) => commit) && {
                  title: 'Commit',
                  cell: ({ commit }) => <code>{commit?.slice(0, 8)}</code>,
                },
                page.some((firing) => firing.reason) && {
                  title: 'Why',
                  className: 'wide muted',
                  cell: (firing) => visible(firing.reason ?? ''),
                },
              ]}
            />
          )}
        </Paged>
      </Card>
    </>
  );
}

function Score({
  firing: { runId, baseline, variants },
  variant,
}: {
  firing: Firing;
  variant: string;
}): ReactNode {
  const { passRate, comparison } = variants.find(({ id }) => id === variant) ?? {};
  if (!passRate) return none;
  const warnings = comparison?.warnings ?? [];
  const isRegression = comparison?.verdict === 'regression';
  return (
    <span className="row tight">
      {formatPercent(passRate.value)}
      {comparison && (
        <a
          className={`badge ${isRegression ? 'bad' : 'plain'}`}
          href={runLink(runId, 'compare', { from: baseline, baseline: variant, candidate: variant })}
          title={visible([comparison.reason, comparison.summary].join('\n'))}
        >
          {isRegression && '▼ '}
          {formatPoints(comparison.difference.value)}
        </a>
      )}
      {warnings.length > 0 && (
        <span className="badge warn" title={visible(warnings.join('\n'))}>
          {plural(warnings.length, 'warning')}
        </span>
      )}
    </span>
  );
}

function Controls({ id, state }: Pick<CampaignStatus, 'id' | 'state'>): ReactNode {
  const { act, busy, failure } = useAction();
  const { mutate } = useSWRConfig();
  const isOff = state === 'paused' || state === 'unscheduled';
  const order = (verb: string) =>
    send(`${questions.campaign(id)}/${verb}`).then(() => mutate(questions.campaign(id)));
  return (
    <>
      <button type="button" aria-disabled={busy} onClick={() => act(() => order(isOff ? 'resume' : 'pause'))}>
        {isOff ? 'Resume' : 'Pause'}
      </button>
      <AskFirst
        button="Run now"
        title="Run this campaign now?"
        confirm="Start"
        onConfirm={() => order('trigger')}
      >
        <p>It costs what a scheduled run does, and joins the trend.</p>
      </AskFirst>
      {failure}
    </>
  );
}
