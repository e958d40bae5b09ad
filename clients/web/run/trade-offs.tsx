import { dot, gridY, type PlotOptions, ruleX, text } from '@observablehq/plot';
import type { ReactNode } from 'react';
import { usedModel } from '../../../domain/report/layout/variant-fields.js';
import { formatEstimate, formatMs, formatTokens, formatUsd, listOf } from '../../../domain/report/text.js';
import { Card } from '../parts/card.js';
import { Figure } from '../parts/figure.js';
import { visible } from '../parts/text.js';
import { shortNameOf } from './names.js';
import type { Standing } from './run-context.js';

interface Measure {
  name: string;
  of(variant: Standing): number | null;
  format(value: number): string;
}

const cost: Measure = {
  name: 'cost',
  of: (row) => (usedModel(row) ? row.effort.usd : null),
  format: formatUsd,
};
const tokens: Measure = {
  name: 'tokens',
  of: ({ effort }) => effort.totalTokens || null,
  format: formatTokens,
};
const time: Measure = { name: 'time', of: ({ effort }) => effort.ms, format: formatMs };

/** Quality against cost and against time. Tokens stand in for cost where no price is known. */
export function TradeOffs({ ranked }: { ranked: Standing[] }): ReactNode {
  const measures = [ranked.filter(cost.of).length > 1 ? cost : tokens, time].filter(
    ({ of }) => ranked.filter(of).length > 1,
  );
  return measures.map((measure) => (
    <Card
      key={measure.name}
      title={`Quality against ${measure.name}`}
      about={`Numbered by rank, with a letter for each of a tie. Top left is best.${undrawn(ranked, measure)}`}
    >
      <Figure
        name={`Each variant's pass rate against its ${measure.name}`}
        options={scatter(ranked, measure)}
      />
    </Card>
  ));
}

function undrawn(ranked: Standing[], { name, of }: Measure): string {
  const ids = ranked.filter((variant) => of(variant) === null).map(({ id }) => visible(id));
  return ids.length === 0 ? '' : ` Not drawn, with no known ${name}: ${listOf(ids, 5)}.`;
}

function scatter(ranked: Standing[], { name, of, format }: Measure): PlotOptions {
  const points = ranked
    .map((variant) => ({
      ...variant.passRate,
      x: of(variant),
      rank: shortNameOf(variant, ranked),
      title: `${visible(variant.id)}\n${formatEstimate(variant.passRate)}\n${format(of(variant) ?? 0)} per attempt`,
    }))
    .filter(({ x, value }) => x !== null && value !== null)
    .reverse();
  const at = { x: 'x', y: 'value' };
  return {
    height: 260,
    marginLeft: 42,
    marginBottom: 48,
    x: {
      label: `${name} per attempt`,
      zero: true,
      nice: true,
      ticks: 4,
      tickFormat: (value: number) => format(value).replace(/(\.\d\d+?)0+$/, '$1'),
      tickPadding: 13,
      tickSize: 0,
      inset: 14,
    },
    y: { label: null, domain: [0, 1], ticks: 4, tickFormat: '%', tickSize: 0 },
    marks: [
      gridY({ ticks: 4 }),
      ruleX(points, {
        x: 'x',
        y1: 'low',
        y2: 'high',
        stroke: 'var(--accent-line)',
        strokeWidth: 3,
        strokeLinecap: 'round',
      }),
      dot(points, {
        ...at,
        r: 10,
        fill: 'var(--accent)',
        stroke: 'var(--surface)',
        title: 'title',
        tip: true,
      }),
      text(points, { ...at, text: 'rank', fill: 'var(--surface)', fontWeight: 600, pointerEvents: 'none' }),
    ],
  };
}
