/** An explanation and its forecast, laid out for the terminal and the dashboard. */
import type { Block } from '../report/blocks.js';
import { type Field, list, paragraph, section, table } from '../report/layout/table.js';
import {
  formatEstimate,
  formatNumber,
  formatPercent,
  formatPValue,
  formatUsd,
  oneLine,
  plural,
} from '../report/text.js';
import type { Explanation, StepFinding } from './explanation.js';
import type { ExplainForecast } from './forecast.js';
import type { Rescue, VariantRescues } from './rescues.js';

export function explanationBlocks(explanation: Explanation): Block[] {
  return [
    { type: 'heading', text: `Why run ${explanation.parent} failed, measured` },
    ...paragraph(...scopeOf(explanation)),
    ...explanation.variants.flatMap((each) => section(`What would fix ${each.variant}`, rescueBlocks(each))),
    ...section('Where it went wrong', table(explanation.steps, stepFields)),
    ...section('Caveats', list(explanation.caveats, true)),
  ];
}

export function scopeOf({
  runId,
  state,
  reason,
  attempts,
  errors,
  firstError = '',
  usd,
  maxUsd,
}: Explanation): (string | false)[] {
  return [
    `Run ${runId} made ${plural(attempts, 'attempt')}, ${usd === null ? 'at an unknown cost' : `for ${formatUsd(usd)}`}.`,
    state === 'capped' &&
      `Its cap of ${formatUsd(maxUsd ?? null)} allows no more, so this is what is known so far.`,
    state === 'unfinished' && `It is unfinished, so every figure may move. ${reason ?? ''}`.trim(),
    errors > 0 &&
      `${plural(errors, 'attempt')} ended in error, and count on neither side: ${oneLine(firstError, 200)}`,
  ];
}

const titleOf = ({ title, ceiling }: Pick<Rescue, 'title' | 'ceiling'>) =>
  ceiling ? `${title} (ceiling)` : title;

/** A remedy can also do harm, and an interval can reach below zero. */
const formatGain = (share: number | null) =>
  share !== null && share < 0 ? `-${formatPercent(-share)}` : formatPercent(share);

export function rescueBlocks({ failures, cases, control, remedies, notes }: VariantRescues): Block[] {
  const credited = remedies.filter(({ beyondLuck }) => beyondLuck);
  const isMeasured = remedies.some(({ measuredOn }) => measuredOn > 0);
  return [
    ...paragraph(
      `${plural(failures, 'failure')} at ${plural(cases, 'case')}.`,
      control.passRate !== null && `Tried again unchanged, ${formatPercent(control.passRate)} pass by luck.`,
      ...credited.map(
        ({ title, rescued }) =>
          `"${title}" rescues ${formatPercent(rescued.value)} more${(rescued.low ?? 0) > 0 ? '' : ', though on too few cases to say that it would on others'}.`,
      ),
      remedies.length === 0 && 'No remedy applies.',
      isMeasured && credited.length === 0 && 'No remedy does better beyond luck.',
    ),
    ...table(remedies, [
      { title: 'Remedy', words: true, cell: titleOf },
      {
        title: 'Tried on',
        cell: ({ appliesTo, measuredOn }) =>
          measuredOn < appliesTo ? `${measuredOn} of ${appliesTo}` : `${appliesTo}`,
      },
      { title: 'Pass', cell: ({ passRate }) => formatPercent(passRate) },
      { title: 'Control', cell: ({ controlRate }) => formatPercent(controlRate) },
      { title: 'Failures rescued', cell: ({ rescued }) => formatEstimate(rescued, formatGain) },
      { title: 'p', cell: ({ pValue }) => formatPValue(pValue) },
      { title: 'Cost', cell: ({ usd }) => formatUsd(usd), when: ({ usd }) => usd !== 0 },
    ]),
    ...paragraph(
      remedies.some(({ ceiling }) => ceiling) &&
        "A ceiling uses the case's answer: it shows the most that could be gained that way.",
      ...notes,
    ),
  ];
}

export function describeStep({ finding, step, calls, did = '', reason = '' }: StepFinding): string {
  return {
    found: `Call ${step} of ${calls}: ${did}`,
    no_single_step: 'No single step',
    unfinished: 'Not yet known',
    error: `Could not be searched: ${oneLine(reason, 200)}`,
  }[finding];
}

export function describeSide(side: StepFinding['before']): string {
  return side ? `${side.passes} of ${side.scored}` : '';
}

const stepFields: Field<StepFinding>[] = [
  { title: 'Attempt', words: true, cell: (each) => `${each.case}, ${each.variant} #${each.attempt}` },
  { title: 'No longer recovers after', words: true, cell: describeStep },
  {
    title: 'Pass before',
    cell: ({ before }) => describeSide(before),
    when: ({ before }) => before !== undefined,
  },
  { title: 'After', cell: ({ after }) => describeSide(after), when: ({ after }) => after !== undefined },
  { title: 'Cost', cell: ({ usd }) => formatUsd(usd), when: ({ usd }) => usd !== 0 },
];

export function explainForecastBlocks({
  parent,
  failures,
  remedies,
  searches,
  attempts,
  usd,
  maxUsd,
}: ExplainForecast): Block[] {
  return [
    { type: 'heading', text: `To explain ${plural(failures, 'failure')} of run ${parent}` },
    ...table(remedies, [
      { title: 'Variant', words: true, cell: ({ variant }) => variant },
      { title: 'Remedy', words: true, cell: titleOf },
      { title: 'Attempts', cell: (each) => formatNumber(each.attempts) },
      { title: 'Cost', cell: (each) => formatUsd(each.usd) },
    ]),
    ...paragraph(
      searches.count > 0 &&
        `${plural(searches.count, 'failure')} would be searched for a step, with about ${plural(searches.attempts, 'attempt')} (${formatUsd(searches.usd)}).`,
      searches.possible > 0 &&
        `Up to ${plural(searches.possible, 'other failure')} would be searched if the control passes at the case.`,
      `In all, about ${plural(attempts, 'attempt')}, ${usd === null ? 'at an unknown cost' : `for about ${formatUsd(usd)}`}.`,
      remedies.some(({ id }) => id === 'model') &&
        "The other model is costed as if it had the first one's price.",
      maxUsd !== undefined && `It would stop at ${formatUsd(maxUsd)}.`,
    ),
  ];
}
