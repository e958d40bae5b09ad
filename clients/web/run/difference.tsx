import { dot, gridX, type PlotOptions, ruleX, ruleY, text } from '@observablehq/plot';
import type { ReactNode } from 'react';
import type { ComparedSide, Comparison } from '../../../domain/report/comparison.js';
import {
  formatEstimate,
  formatInterval,
  formatMs,
  formatPercent,
  formatPValue,
  formatScore,
  formatSigned,
  formatTokens,
  formatUsd,
  plural,
  unitsOf,
} from '../../../domain/report/text.js';
import type { Estimate } from '../../../domain/statistics/estimate.js';
import { Facts } from '../parts/card.js';
import { Figure } from '../parts/figure.js';
import { visible } from '../parts/text.js';
import { useRun } from './run-context.js';
import { findingLooks } from './versus.js';

/** What the data supports about two variants, in a sentence, a drawing and figures. */
export function Difference({ comparison }: { comparison: Comparison }): ReactNode {
  const {
    baseline,
    candidate,
    difference,
    onTheseCases,
    finding,
    summary,
    wins,
    ties,
    losses,
    pValue,
    effort,
  } = comparison;
  const units = unitsOf(comparison);
  const { sign, tone } = findingLooks[onTheseCases.finding];
  const isSameRun = baseline.runId === candidate.runId;
  const pairs = useRun().report.comparisons;
  const sides = [baseline.variant, candidate.variant];
  const amongAll = pairs.find(
    (pair) => isSameRun && sides.includes(pair.baseline) && sides.includes(pair.candidate),
  );
  const shared = plural(comparison.cases, 'shared case');
  const rate = (name: string, { passRate, score }: ComparedSide): [string, string, string] =>
    score
      ? [name, formatScore(score.value), `${formatInterval(score, formatScore)} on ${shared}`]
      : [name, formatPercent(passRate.value), `${formatInterval(passRate)} on ${shared}`];
  const change = (
    name: string,
    estimate: Estimate,
    format: (size: number) => string,
  ): [string, string, string] | false => {
    const signed = (value: number | null) => formatSigned(value, format);
    return (
      !!estimate.value && [`${name} per attempt`, signed(estimate.value), formatInterval(estimate, signed)]
    );
  };
  return (
    <>
      <section className="card">
        <p className="verdict">
          <span className={`tile ${tone}`} aria-hidden="true">
            {sign}
          </span>
          {visible(isSameRun ? withoutRun(summary, [baseline, candidate]) : summary)}
        </p>
        {difference.value !== null && (
          <Figure
            name={`Candidate minus baseline: ${formatEstimate(difference, units.format)} ${units.name} on cases like these, and ${formatInterval(onTheseCases, units.format)} on these cases`}
            options={drawing(difference, { ...onTheseCases, value: difference.value }, comparison)}
          />
        )}
        {comparison.score === undefined &&
          amongAll &&
          amongAll.finding === 'undecided' &&
          finding !== 'undecided' && (
            <p className="muted">
              On cases like these, that holds if you chose this pair beforehand. The leaderboard allows for
              looking at all {pairs.length} pairs, which makes p {formatPValue(amongAll.adjustedPValue)}, so
              there they are not told apart.
            </p>
          )}
        {comparison.cases < Math.max(baseline.cases, candidate.cases) && (
          <p className="muted">
            Only the cases that both have a score for are compared, so these figures may differ from the
            leaderboard's.
          </p>
        )}
      </section>
      <Facts
        facts={[
          rate('Candidate', candidate),
          rate('Baseline', baseline),
          [
            'On these cases',
            findingLooks[onTheseCases.finding].words,
            formatInterval(onTheseCases, units.format),
          ],
          ['On cases like these', findingLooks[finding].words, formatInterval(difference, units.format)],
          ['Cases', `${wins} – ${ties} – ${losses}`, 'won, tied, lost'],
          ['p', formatPValue(pValue), 'by sign flips'],
          change('Time', effort.ms, formatMs),
          change('Tokens', effort.totalTokens, formatTokens),
          change('Cost', effort.usd, formatUsd),
        ]}
      />
    </>
  );
}

function withoutRun(summary: string, sides: ComparedSide[]): string {
  return sides.reduce(
    (text, { runId, variant }) => text.replace(`${runId}:${variant}`, () => variant),
    summary,
  );
}

function drawing(difference: Estimate, onTheseCases: Estimate, { score }: Comparison): PlotOptions {
  const { name: unit, format } = unitsOf({ score });
  const rows = [
    { ...onTheseCases, name: 'on these cases', y: 0.35 },
    { ...difference, name: 'on cases like these', y: -0.65 },
  ];
  const ends = rows.flatMap(({ low, high }) => [low ?? 0, high ?? 0]);
  const reach = Math.min(Math.max(...ends.map(Math.abs), 0.05) * 1.2, score === undefined ? 1 : Infinity);
  const side = { lineAnchor: 'top', fill: 'var(--muted)', dy: -14 } as const;
  return {
    height: 170,
    marginTop: 22,
    marginBottom: 40,
    x: {
      domain: [-reach, reach],
      nice: true,
      ticks: 5,
      tickSize: 0,
      label: `candidate minus baseline, ${score === undefined ? 'in ' : ''}${unit}`,
      labelAnchor: 'center',
      labelArrow: false,
      tickFormat: (share: number) => format(share).replace(/\.0$/, ''),
    },
    y: { axis: null, domain: [-1, 1] },
    marks: [
      gridX({ ticks: 5 }),
      ruleX([0], { strokeWidth: 1.5, stroke: 'var(--muted)' }),
      text(['← worse'], { ...side, frameAnchor: 'top-left' }),
      text(['better →'], { ...side, frameAnchor: 'top-right' }),
      ruleY(rows, {
        y: 'y',
        x1: 'low',
        x2: 'high',
        stroke: 'var(--accent-line)',
        strokeWidth: 8,
        strokeLinecap: 'round',
      }),
      dot(rows, {
        x: 'value',
        y: 'y',
        r: 8,
        fill: 'var(--accent)',
        stroke: 'var(--surface)',
        strokeWidth: 2,
      }),
      text(rows, {
        x: 'value',
        y: 'y',
        dy: -20,
        text: ({ value, name }) => `${format(value)} ${name}`,
        fontWeight: 600,
        fill: 'var(--ink)',
        stroke: 'var(--surface)',
      }),
    ],
  };
}
