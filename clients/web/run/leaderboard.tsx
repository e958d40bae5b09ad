import type { ReactNode } from 'react';
import { decisionBlocks } from '../../../domain/report/layout/decision-blocks.js';
import {
  bestFirst,
  leaderOf,
  partialNote,
  rankOf,
  scoreRows,
  usedModel,
} from '../../../domain/report/layout/variant-fields.js';
import {
  formatInterval,
  formatMs,
  formatPercent,
  formatScore,
  formatUsd,
  none,
  plural,
} from '../../../domain/report/text.js';
import { useParams } from '../navigation/place.js';
import { Badge } from '../parts/badge.js';
import { List, SectionCard, Warnings } from '../parts/blocks.js';
import { Card } from '../parts/card.js';
import { Select } from '../parts/controls.js';
import { Interval } from '../parts/interval.js';
import { Table } from '../parts/table.js';
import { visible } from '../parts/text.js';
import { shortNameOf, VariantLink } from './names.js';
import { type Standing, useRun } from './run-context.js';
import { TradeOffs } from './trade-offs.js';
import { Versus } from './versus.js';

export function Leaderboard(): ReactNode {
  const { report } = useRun();
  const ranked = bestFirst(report.variants);
  return (
    <>
      {report.decision && (
        <SectionCard
          title="Gate"
          blocks={decisionBlocks(report).filter((block) => block.type !== 'heading')}
        />
      )}
      <Warnings title="Caveats" items={report.caveats} />
      <Warnings title="Partial rates" items={ranked.flatMap(partialNote)} />
      <Standings ranked={ranked} />
      <Scores ranked={ranked} />
      <div className="columns even">
        <TradeOffs ranked={ranked} />
        {ranked.length > 2 && <Pairs ranked={ranked} />}
      </div>
    </>
  );
}

function Standings({ ranked }: { ranked: Standing[] }): ReactNode {
  const { attempts } = useRun().report;
  const params = useParams();
  const ks = Array.from({ length: attempts - 1 }, (_, index) => String(index + 2));
  const k = ks.find((each) => each === params.get('k')) ?? ks.at(-1);
  const against = ranked.find(({ id }) => id === params.get('against')) ?? leaderOf(ranked);
  const hasRivals = ranked.length > 1 && against !== undefined;
  return (
    <Card
      title="Leaderboard"
      about={`Lines are 95% intervals${hasRivals ? ", with the yardstick's shaded" : ''}.${k ? ` pass@${k}: at least one of ${k} attempts passes. pass^${k}: all do.` : ''}`}
      controls={
        <>
          {k && <Select label="k" value={k} options={ks} onChange={(k) => params.set({ k })} />}
          {hasRivals && (
            <Select
              label="Yardstick"
              value={against.id}
              options={ranked.map(({ id }) => id)}
              onChange={(against) => params.set({ against })}
            />
          )}
        </>
      }
    >
      <Table
        name="Leaderboard"
        className="stacks"
        rows={ranked}
        fields={[
          {
            title: 'Variant',
            cell: (variant) => <Entrant variant={variant} rank={rankOf(variant, ranked)} />,
          },
          {
            title: 'pass@1',
            className: k ? 'main-rate' : 'sole-rate',
            cell: ({ passRate }) => (
              <Interval estimate={passRate} band={hasRivals ? against.passRate : undefined} />
            ),
          },
          {
            title: '95% interval',
            className: 'figure muted',
            cell: ({ passRate }) => formatInterval(passRate),
          },
          !!k && {
            title: `pass@${k}`,
            className: 'rate',
            cell: (row) => <Interval estimate={row.passAtKInterval[k]} />,
          },
          !!k && {
            title: `pass^${k}`,
            className: 'rate',
            cell: (row) => <Interval estimate={row.passHatKInterval[k]} />,
          },
          ranked.some(({ effort }) => effort.ms) && {
            title: 'Time',
            className: 'figure',
            cell: ({ effort }) => formatMs(effort.ms),
          },
          ranked.some(usedModel) && {
            title: 'Cost',
            className: 'figure',
            cell: (row) => (usedModel(row) ? formatUsd(row.effort.usd) : none),
          },
          hasRivals && {
            title: 'Against the yardstick',
            cell: ({ id }) =>
              id === against.id ? (
                <span className="muted">yardstick</span>
              ) : (
                <Versus candidate={id} baseline={against.id} />
              ),
          },
        ]}
      />
      <LeftOut ranked={ranked} k={k} />
    </Card>
  );
}

function Scores({ ranked }: { ranked: Standing[] }): ReactNode {
  const { link } = useRun();
  const rows = scoreRows(ranked);
  if (rows.length === 0) return null;
  return (
    <Card title="Scores" about="The mean over the cases of each number that graders gave.">
      <Table
        name="Scores"
        className="stacks"
        rows={rows}
        fields={[
          {
            title: 'Score',
            cell: ({ name }) => <a href={link('compare', { score: name })}>{visible(name)}</a>,
          },
          { title: 'Variant', cell: ({ id }) => <VariantLink id={id} /> },
          { title: 'Mean', className: 'figure', cell: ({ estimate }) => formatScore(estimate.value) },
          {
            title: '95% interval',
            className: 'figure muted',
            cell: ({ estimate }) => formatInterval(estimate, formatScore),
          },
          { title: 'Attempts', className: 'figure', cell: ({ attempts }) => attempts },
        ]}
      />
    </Card>
  );
}

function LeftOut({ ranked, k }: { ranked: Standing[]; k?: string }): ReactNode {
  const notes = ranked.flatMap(({ id, errors, unscored, bounds, leftOutOfK }) => {
    const short = k && leftOutOfK[k];
    const remarks = [
      errors + unscored > 0 &&
        `pass@1 leaves out ${plural(errors + unscored, 'attempt')}, and would be ${formatPercent(bounds.allFailed)} had all such failed or ${formatPercent(bounds.allPassed)} had they passed.`,
      short && `pass@${k} and pass^${k} leave out ${plural(short, 'case')} with fewer than ${k} scores.`,
    ].filter(Boolean);
    return remarks.length > 0 ? `${id}: ${remarks.join(' ')}` : [];
  });
  if (notes.length === 0) return null;
  return (
    <div className="muted footnotes">
      <List items={notes} />
    </div>
  );
}

function Entrant({ variant, rank }: { variant: Standing; rank: number }): ReactNode {
  const { id, baseline, errors, unscored, partial } = variant;
  return (
    <span className="entrant">
      <span className="rank">{rank}</span>
      <span className="row tight">
        <VariantLink id={id} />
        {baseline && <Badge>no model</Badge>}
        {partial && <Badge tone="warn">partial</Badge>}
        {errors > 0 && <Badge tone="warn">{plural(errors, 'error')}</Badge>}
        {unscored > 0 && <Badge tone="unsure">{unscored} unscored</Badge>}
      </span>
    </span>
  );
}

function Pairs({ ranked }: { ranked: Standing[] }): ReactNode {
  const pairs = plural(useRun().report.comparisons.length, 'pair');
  const shortNames = ranked.map((variant) => shortNameOf(variant, ranked));
  return (
    <Card
      title="Which can be told apart"
      about={`Each row against each column, on cases like these: ▲ better, ▼ worse, ≈ cannot be told apart. Paired by case, and adjusted for ${pairs}.`}
    >
      <Table
        name="Which can be told apart"
        className="pairs"
        rows={ranked}
        fields={[
          {
            title: 'Variant',
            cell: ({ id }, position) => (
              <span className="entrant">
                <span className="rank">{shortNames[position]}</span>
                <VariantLink id={id} />
              </span>
            ),
          },
          ...ranked.map(({ id: baseline }, position) => ({
            title: baseline,
            head: (
              <span className="rank" title={visible(baseline)}>
                {shortNames[position]}
              </span>
            ),
            cell: ({ id }: Standing) => <Versus candidate={id} baseline={baseline} terse />,
          })),
        ]}
      />
    </Card>
  );
}
