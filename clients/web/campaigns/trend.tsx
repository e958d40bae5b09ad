import { areaY, dot, gridY, lineY, type PlotOptions, text } from '@observablehq/plot';
import type { ReactNode } from 'react';
import type { Firing } from '../../../domain/campaigns/firing.js';
import { isInTrend } from '../../../domain/campaigns/outcome.js';
import { formatEstimate, plural } from '../../../domain/report/text.js';
import { Card } from '../parts/card.js';
import { Figure } from '../parts/figure.js';
import { visible } from '../parts/text.js';

export function Trend({ variant, firings }: { variant: string; firings: Firing[] }): ReactNode {
  const points = firings.filter(isInTrend).flatMap(({ runId, at, variants }) =>
    variants
      .filter(({ id, passRate }) => id === variant && passRate.value !== null)
      .map(({ passRate, comparison }) => ({
        ...passRate,
        at: new Date(at),
        title: `${runId}\n${formatEstimate(passRate)}`,
        isRegression: comparison?.verdict === 'regression',
      })),
  );
  const regressions = points.filter(({ isRegression }) => isRegression);
  const at = { x: 'at', y: 'value' };
  const options: PlotOptions = {
    height: 220,
    marginLeft: 42,
    marginBottom: 38,
    x: { type: 'time', label: null, ticks: 4, tickSize: 0, inset: 14 },
    y: { label: null, domain: [0, 1], ticks: 4, tickFormat: '%', tickSize: 0 },
    marks: [
      gridY({ ticks: 4 }),
      areaY(points, { x: 'at', y1: 'low', y2: 'high', fill: 'var(--accent)', fillOpacity: 0.14 }),
      lineY(points, { ...at, stroke: 'var(--accent)', strokeWidth: 2 }),
      dot(points, { ...at, r: 3, fill: 'var(--accent)', title: 'title', tip: true }),
      text(regressions, {
        ...at,
        text: () => '▼',
        fontSize: 20,
        fill: 'var(--bad)',
        stroke: 'var(--surface)',
      }),
    ],
  };
  return (
    <Card
      title={visible(variant)}
      about="Pass rate with its 95% band. ▼ marks a regression. Runs that were cut short are left out."
    >
      <Figure
        name={`The trend of ${variant} over ${plural(points.length, 'run')}. Regressions: ${regressions.length}`}
        options={options}
      />
    </Card>
  );
}
