import type { ReactNode } from 'react';
import { bestFirst, partialNote, usedModel } from '../../../domain/report/layout/variant-fields.js';
import {
  formatInterval,
  formatMs,
  formatNumber,
  formatPercent,
  formatTokens,
  formatUsd,
  plural,
} from '../../../domain/report/text.js';
import { useParams } from '../navigation/place.js';
import { Badge } from '../parts/badge.js';
import { Warnings } from '../parts/blocks.js';
import { Card, Facts } from '../parts/card.js';
import { Interval } from '../parts/interval.js';
import { Table } from '../parts/table.js';
import { visible } from '../parts/text.js';
import { Grid } from './grid.js';
import { VariantLink } from './names.js';
import { NotInRun } from './not-in-run.js';
import { type Standing, useRun } from './run-context.js';
import { Versus } from './versus.js';

export function VariantPage(): ReactNode {
  const { variants, attempts } = useRun().report;
  const id = useParams().get('variant') ?? '';
  const variant = variants.find((each) => each.id === id);
  if (!variant) return <NotInRun what="variant" id={id} />;
  const { passRate, passes, scored, cases, stability, effort, bounds } = variant;
  const others = bestFirst(variants).filter((other) => other !== variant);
  return (
    <>
      <div className="row">
        <h2 className="subject">{visible(id)}</h2>
        <Badge>agent: {visible(variant.agent)}</Badge>
        {variant.model && <Badge>model: {visible(variant.model)}</Badge>}
      </div>
      <Facts
        facts={[
          ['Pass rate', formatPercent(passRate.value), formatInterval(passRate)],
          ['Passed', `${formatNumber(passes)} of ${formatNumber(scored)}`, `on ${plural(cases, 'case')}`],
          ['Flaky cases', stability.flaky, `${stability.solid} solid, ${stability.broken} broken`],
          !!effort.ms && ['Time', formatMs(effort.ms), 'per attempt'],
          usedModel(variant) && [
            'Tokens',
            formatTokens(effort.totalTokens),
            `in ${formatNumber(effort.calls, 1)} calls`,
          ],
          usedModel(variant) && ['Cost', formatUsd(effort.usd), 'per attempt'],
        ]}
      />
      <Warnings title="A partial rate" items={partialNote(variant)} />
      <Warnings
        title={`Left out of the rate, which would be ${formatPercent(bounds.allFailed)} had they all failed and ${formatPercent(bounds.allPassed)} had they all passed`}
        items={variant.leftOut.map(({ attempts, outcome, reason }) => `${attempts} × ${outcome}: ${reason}`)}
      />
      <div className="columns">
        {attempts > 1 && <ByK variant={variant} />}
        {others.length > 0 && (
          <Card title="Against the others">
            <Table
              name="Against the others"
              rows={others}
              fields={[
                { title: 'Against', cell: (other) => <VariantLink id={other.id} /> },
                {
                  title: 'Its pass rate',
                  className: 'figure',
                  cell: (other) => formatPercent(other.passRate.value),
                },
                { title: 'This variant is', cell: (other) => <Versus candidate={id} baseline={other.id} /> },
              ]}
            />
          </Card>
        )}
      </div>
      <Grid only={id} />
    </>
  );
}

function ByK({
  variant: { passAtKInterval, passHatKInterval, leftOutOfK },
}: {
  variant: Standing;
}): ReactNode {
  return (
    <Card title="With more attempts" about="pass@k: at least one of k passes. pass^k: all do.">
      <Table
        name="pass@k and pass^k"
        rows={Object.keys(leftOutOfK)}
        fields={[
          { title: 'k', cell: (k) => k },
          { title: 'pass@k', cell: (k) => <Interval estimate={passAtKInterval[k]} /> },
          { title: 'pass^k', cell: (k) => <Interval estimate={passHatKInterval[k]} /> },
          Object.values(leftOutOfK).some(Boolean) && {
            title: 'Cases left out',
            className: 'figure',
            cell: (k) => leftOutOfK[k],
          },
        ]}
      />
    </Card>
  );
}
