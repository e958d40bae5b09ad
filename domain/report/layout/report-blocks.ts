import { sum } from '../../statistics/descriptive.js';
import { analysisBlocks } from '../analyses.js';
import type { Block } from '../blocks.js';
import { stability } from '../cell.js';
import type { StopGroup } from '../reasons.js';
import type { Report } from '../report.js';
import type { Bill } from '../spend.js';
import {
  formatInterval,
  formatNumber,
  formatPercent,
  formatScore,
  formatTokens,
  formatUsd,
  listOf,
  oneLine,
  plural,
} from '../text.js';
import type { VariantSummary } from '../variant-summary.js';
import { caseBlocks } from './case-blocks.js';
import { decisionBlocks } from './decision-blocks.js';
import { pairBlocks } from './pair-blocks.js';
import { sliceBlocks } from './slice-blocks.js';
import { type Field, list, paragraph, section, table } from './table.js';
import {
  bestFirst,
  effortFields,
  nameField,
  partialNote,
  passKFields,
  rateFields,
  scoreRows,
  timeField,
  usedModel,
} from './variant-fields.js';

const yardsticks: Record<string, string> = {
  reference: 'hands in the known answer, so it shows the most that can be scored',
  noop: 'does nothing, so it shows what passes with no work',
};

/** A report to be read at a glance or, when `full`, with its long tables. */
export function reportBlocks(report: Report, full: boolean): Block[] {
  const variants = bestFirst(report.variants);
  return [
    { type: 'heading', text: `Run ${report.runId}: ${report.suite}` },
    ...decisionBlocks(report),
    ...paragraph(report.fork?.summary),
    ...paragraph(...scopeOf(report)),
    ...paragraph(unfinished(report)),
    ...rateBlocks(report, variants),
    ...section('Scores', scoreBlocks(variants)),
    ...section('Partial rates', list(variants.flatMap(partialNote), full)),
    ...section('Caveats', list(report.caveats, full, 8)),
    ...section('Left out of the rates', leftOutBlocks(variants, full)),
    ...section('Paired comparison', pairBlocks(report, full)),
    ...section('Flaky cases', list(flakyCases(report, full), full)),
    ...section('Attempts cut short', list(variants.flatMap(earlyStops), full)),
    ...section('Time, tokens and cost per attempt', effortBlocks(report, variants)),
    ...sliceBlocks(report.slices, full),
    ...(full ? caseBlocks(report) : []),
    ...analysisBlocks(report.analyses),
  ];
}

function scopeOf({
  cases,
  variants,
  attempts,
  where,
  parent,
  importedFrom,
}: Report): (string | false | undefined)[] {
  const filters = Object.entries(where).map((entry) => entry.join('='));
  const extra = sum(variants.map((variant) => variant.extra));
  return [
    `${plural(cases.length, 'case')} x ${plural(variants.length, 'variant')} x ${plural(attempts, 'attempt')}.`,
    filters.length > 0 && `Only cases with ${filters.join(', ')}.`,
    extra > 0 && `The rates leave out ${plural(extra, 'extra attempt')}.`,
    parent && `From run ${parent.runId} (${parent.how}).`,
    importedFrom && `Imported from ${importedFrom}.`,
    variants.some(({ baseline }) => baseline) && 'Baselines use no model.',
    ...variants.map(({ id, retriever }) => retriever && `${id} searches with ${retriever}.`),
    ...variants.map(({ id, agent }) => Object.hasOwn(yardsticks, agent) && `${id} ${yardsticks[agent]}.`),
  ];
}

function unfinished({ runId, importedFrom, progress: { planned, missing, ending } }: Report): string | false {
  if (missing === 0) return false;
  const gap = `${formatNumber(missing)} of ${plural(planned, 'attempt')}`;
  if (importedFrom) return `Incomplete: the imported results lack ${gap}.`;
  const ended = ending && ending.state !== 'finished' ? ` The run was ${ending.state}` : '';
  const why = ended && (ending?.reason ? `${ended}: ${ending.reason.replace(/\.$/, '')}.` : `${ended}.`);
  return `UNFINISHED: ${gap} not made, so these figures may move.${why} To go on: retrial resume ${runId}`;
}

function rateBlocks({ attempts }: Report, variants: VariantSummary[]): Block[] {
  const steadiness: Field<VariantSummary> = {
    title: 'Solid/flaky/broken',
    when: ({ extra }) => attempts > 1 || extra > 0,
    cell: (variant) => stability.options.map((kind) => variant.stability[kind]).join('/'),
  };
  const repeats = attempts > 1 ? passKFields(attempts) : [];
  const time = variants.some(usedModel) ? [] : [timeField];
  return [
    ...table(variants, [nameField, ...rateFields, ...repeats, steadiness, ...time]),
    ...paragraph(attempts > 1 && shortOfK(variants, attempts)),
  ];
}

function scoreBlocks(variants: VariantSummary[]): Block[] {
  return table(scoreRows(variants), [
    { title: 'Score', words: true, cell: ({ name }) => name },
    { title: 'Variant', words: true, cell: ({ id }) => id },
    { title: 'Mean', cell: ({ estimate }) => formatScore(estimate.value) },
    { title: '95% interval', cell: ({ estimate }) => formatInterval(estimate, formatScore) },
    { title: 'Attempts', cell: ({ attempts }) => formatNumber(attempts) },
  ]);
}

function shortOfK(variants: VariantSummary[], k: number): string | false {
  const short = variants.flatMap(({ id, leftOutOfK }) => (leftOutOfK[k] ? `${leftOutOfK[k]} for ${id}` : []));
  return (
    short.length > 0 && `pass@${k} and pass^${k} leave out cases with fewer scores: ${listOf(short, 5)}.`
  );
}

function leftOutBlocks(variants: VariantSummary[], full: boolean): Block[] {
  const affected = variants.filter(({ errors, unscored }) => errors + unscored > 0);
  const reasons = affected
    .flatMap(({ id, leftOut }) => leftOut.map((group) => ({ id, ...group })))
    .sort((a, b) => b.attempts - a.attempts)
    .map(({ id, outcome, attempts, cases, reason }) => {
      const count = outcome === 'error' ? plural(attempts, 'error') : `${formatNumber(attempts)} unscored`;
      return `${id}, ${count} (${listOf(cases, full ? 20 : 2)}): ${oneLine(reason, full ? 1000 : 200)}`;
    });
  return [
    ...table(affected, [
      nameField,
      { title: 'Errors', cell: ({ errors }) => formatNumber(errors) },
      { title: 'Unscored', cell: ({ unscored }) => formatNumber(unscored) },
      { title: 'Rate had all failed', cell: ({ bounds }) => formatPercent(bounds.allFailed) },
      { title: 'Had all passed', cell: ({ bounds }) => formatPercent(bounds.allPassed) },
    ]),
    ...list(reasons, full),
  ];
}

function flakyCases({ variants, cases }: Report, full: boolean): string[] {
  return variants.flatMap(({ id }, column) => {
    const flaky = cases.filter(({ cells }) => cells[column]?.stability === 'flaky').map((each) => each.id);
    return flaky.length === 0 ? [] : `${id}: ${listOf(flaky, full ? flaky.length : 2)}`;
  });
}

function earlyStops({ id, stops }: VariantSummary): string[] {
  const early = stops.filter(({ reason }) => reason !== 'answered');
  return early.length === 0 ? [] : [`${id}: ${early.map(describeStop).join(', ')}`];
}

function describeStop({ reason, budget, attempts }: StopGroup): string {
  const what = {
    answered: 'answered',
    budget: `spent the ${budget ? `${budget} ` : ''}budget`,
    crashed: 'crashed',
    context_full: "filled the model's context",
  };
  return `${plural(attempts, 'attempt')} ${what[reason]}`;
}

function effortBlocks({ spend }: Report, variants: VariantSummary[]): Block[] {
  const { agent, judge, inherited } = spend;
  const metered = variants.some(usedModel);
  return [
    ...table(metered ? variants : [], [nameField, ...effortFields]),
    ...list(variants.flatMap(modelBills), true),
    ...paragraph(
      agent.calls + agent.input > 0 && `In all, agents used ${describeBill(agent)}.`,
      inherited.attempts > 0 &&
        `Earlier runs made and paid for ${plural(inherited.attempts, 'attempt')}: ${describeBill(inherited)}.`,
      judge.calls > 0 && `Judges used ${describeBill(judge)}.`,
    ),
  ];
}

function modelBills({ id, models = [] }: VariantSummary): string[] {
  return models.map(
    (bill) =>
      `${id}, ${bill.name} (${bill.model}), in all: ${plural(bill.calls, 'call')}, ${describeBill(bill)}`,
  );
}

function describeBill({ input, output, usd, knownUsd, unpriced = 0, estimated = 0 }: Bill): string {
  const tokens = `${formatTokens(input + output)} tokens`;
  const guessed = estimated > 0 ? ` (estimated for ${plural(estimated, 'call')} with no usage reported)` : '';
  if (usd !== null) return `${tokens} and ${formatUsd(usd)}${guessed}`;
  const cost = knownUsd > 0 ? `and at least ${formatUsd(knownUsd)}` : 'at an unknown cost';
  return `${tokens}${guessed} ${cost} (a model has no known price, for ${plural(unpriced, 'call')}: set its "price")`;
}
