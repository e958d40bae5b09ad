import type { ReactNode } from 'react';
import type { Firing } from '../../../domain/campaigns/firing.js';
import { isInTrend, remarksOn } from '../../../domain/campaigns/outcome.js';
import { formatPercent, formatPoints, formatUsd, none, plural } from '../../../domain/report/text.js';
import { runLink } from '../navigation/links.js';
import { Card } from '../parts/card.js';
import { Paged } from '../parts/paged.js';
import { Table } from '../parts/table.js';
import { visible, When } from '../parts/text.js';
import { FiringBadge } from './badges.js';
import { Trend } from './trend.js';

const remarksIn = (firing: Firing): string => remarksOn(firing).join('. ');

/** One whose suite could not be loaded made no run. */
const hasRun = ({ state, variants }: Firing): boolean => state !== 'failed' || variants.length > 0;

/** A campaign's trends and firings. */
export function History({ firings }: { firings: Firing[] }): ReactNode {
  const variants = [...new Set(firings.flatMap((firing) => firing.variants.map((variant) => variant.id)))];
  return (
    <>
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
                  cell: (firing) => (
                    <a className="name" href={hasRun(firing) ? runLink(firing.runId) : undefined}>
                      <When at={firing.at} />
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
                page.some(remarksIn) && {
                  title: 'Why',
                  className: 'wide muted',
                  cell: (firing) => visible(remarksIn(firing)),
                },
              ]}
            />
          )}
        </Paged>
      </Card>
    </>
  );
}

function Score({ firing, variant }: { firing: Firing; variant: string }): ReactNode {
  const { runId, baseline, variants } = firing;
  const { passRate, comparison } = variants.find(({ id }) => id === variant) ?? {};
  if (!passRate) return none;
  const warnings = comparison?.warnings ?? [];
  const isRegression = comparison?.verdict === 'regression';
  return (
    <span className="row tight">
      {formatPercent(passRate.value)}
      {!isInTrend(firing) && <span className="badge warn">partial</span>}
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
