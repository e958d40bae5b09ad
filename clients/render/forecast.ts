import type { Block } from '../../domain/report/blocks.js';
import { list, paragraph, section, table } from '../../domain/report/layout/table.js';
import { formatMs, formatNumber, formatUsd, plural } from '../../domain/report/text.js';
import type { Forecast } from '../../domain/runs/forecast.js';
import type { Outlook } from '../../domain/runs/outlook.js';
import { terminalText } from './terminal.js';

export function forecastText(forecast: Forecast): string {
  const { suite, attempts, measured, regrades, mostExtra, concurrency, ms, usd, mostMs, mostUsd, maxUsd } =
    forecast;
  return terminalText([
    ...paragraph(
      `${suite} would make ${plural(attempts, 'attempt')}, up to ${concurrency} at once.`,
      regrades > 0 && `It would grade ${formatNumber(regrades)} again, which these figures leave out.`,
      mostExtra > 0 && `Results that disagree could add ${formatNumber(mostExtra)} more.`,
    ),
    ...table(forecast.variants, [
      { title: 'Variant', cell: ({ id }) => id, words: true },
      { title: 'Attempts', cell: (row) => formatNumber(row.attempts) },
      { title: 'Agent time', cell: (row) => formatMs(row.ms) },
      { title: 'At most', cell: (row) => formatMs(row.mostMs) },
      { title: 'Cost', cell: (row) => formatUsd(row.usd) },
      { title: 'At most', cell: (row) => formatUsd(row.mostUsd) },
    ]),
    ...paragraph(
      `Time: ${ms === null ? 'not known yet' : `about ${formatMs(ms)}`}, plus checkouts and grading. Budgets allow ${formatMs(mostMs)}.`,
      `Cost: ${usd === null ? 'not known yet' : `about ${formatUsd(usd)}`}.`,
      mostUsd === null ? 'No budget.usd bounds it.' : `Budgets allow the agents ${formatUsd(mostUsd)}.`,
      maxUsd !== undefined && `The run pauses at ${formatUsd(maxUsd)}.`,
    ),
    ...paragraph(
      `Estimates go by earlier runs of this suite, which cover ${formatNumber(measured)} of these attempts.`,
      ms === null && 'To get some, run a few cases with --select.',
    ),
    ...(forecast.outlook ? section('What the gate could decide', outlookBlocks(forecast.outlook)) : []),
  ]);
}

function outlookBlocks({
  margin,
  smallestDrop,
  unchangedPasses,
  shareMade,
  needed,
  assumed,
}: Outlook): Block[] {
  const points = (share: number) => `${formatNumber(share * 100, 1)} points`;
  const percent = (share: number) => `${formatNumber(share * 100)}%`;
  const price =
    needed?.usd === null ? 'at a cost that is not known yet' : `for about ${formatUsd(needed?.usd ?? null)}`;
  const facts = [
    smallestDrop === null
      ? 'No drop, however large, would be caught four times in five.'
      : `The smallest drop that it would catch four times in five is ${points(smallestDrop)}.`,
    `An unchanged candidate would pass ${percent(unchangedPasses)} of the time, with a margin of ${points(margin)}.`,
    ...(shareMade < 1 ? [`On average it would stop after ${percent(shareMade)} of the attempts.`] : []),
    needed
      ? `To pass it four times in five takes --attempts ${needed.attemptsPerCase}: ${plural(needed.attempts, 'attempt')} in all, ${price}.`
      : 'No number of attempts would pass it four times in five. Add cases, or widen the margin.',
  ];
  return [...list(facts, true), ...paragraph(assumed)];
}
