import type { Estimate } from '../../statistics/estimate.js';
import type { Effort } from '../effort.js';
import {
  formatInterval,
  formatMs,
  formatNumber,
  formatPercent,
  formatTokens,
  formatUsd,
  none,
  plural,
} from '../text.js';
import type { VariantSummary } from '../variant-summary.js';
import type { Field } from './table.js';

type VariantField = Field<VariantSummary>;

export const usedModel = ({ effort }: VariantSummary): boolean => Boolean(effort.calls || effort.totalTokens);

export const nameField: VariantField = {
  title: 'Variant',
  words: true,
  cell: ({ id, baseline }) => (baseline ? `${id} (baseline)` : id),
};

export const rateFields: VariantField[] = [
  {
    title: 'Pass rate',
    cell: ({ passRate, partial }) =>
      `${formatPercent(passRate.value)}${partial && passRate.value !== null ? ' (partial)' : ''}`,
  },
  { title: '95% interval', cell: ({ passRate }) => formatInterval(passRate) },
  { title: 'Passed', cell: ({ passes, scored }) => `${passes}/${scored}` },
];

export const timeField: VariantField = {
  title: 'Time',
  when: ({ effort }) => Boolean(effort.ms),
  cell: ({ effort }) => formatMs(effort.ms),
};

export const effortFields: VariantField[] = [
  timeField,
  modelField('Calls', 'calls', (calls) => formatNumber(calls, 1)),
  modelField('New', 'newTokens', formatTokens),
  modelField('Output', 'outputTokens', formatTokens),
  modelField('Replayed', 'replayedTokens', formatTokens),
  modelField('Total', 'totalTokens', formatTokens),
  modelField('Cost', 'usd', formatUsd),
];

export function passKFields(k: number): VariantField[] {
  return [
    { title: `pass@${k}`, cell: ({ passAtK }) => formatPercent(passAtK[k] ?? null) },
    { title: `pass^${k}`, cell: ({ passHatK }) => formatPercent(passHatK[k] ?? null) },
  ];
}

/** What a rate is worth while some of its attempts are not made. */
export function partialNote({ id, missing, partial }: VariantSummary): string[] {
  if (!partial) return [];
  const bounds = `${formatPercent(partial.allFailed)} had all those with no score failed, and ${formatPercent(partial.allPassed)} had they passed`;
  const bias = partial.mayBeBiased
    ? 'It may be biased: the attempts that were made are not a fair sample.'
    : 'The attempts were made in a fair order.';
  return [`${id} lacks ${plural(missing, 'attempt')}. Its rate would be ${bounds}. ${bias}`];
}

/** Rounded, so that equal rates tie whatever order their cases were summed in. */
function standingOf({ passRate }: VariantSummary): number {
  return Math.round((passRate.value ?? -1) * 1e12);
}

/** From 1. Variants with the same rate share a rank, as in 1, 1, 3. */
export function rankOf(variant: VariantSummary, variants: readonly VariantSummary[]): number {
  return variants.filter((other) => standingOf(other) > standingOf(variant)).length + 1;
}

export function bestFirst<Summary extends VariantSummary>(variants: readonly Summary[]): Summary[] {
  return variants.toSorted((a, b) => standingOf(b) - standingOf(a));
}

/** The best variant that uses a model, or else the best. */
export function leaderOf<Summary extends VariantSummary>(variants: readonly Summary[]): Summary | undefined {
  const ranked = bestFirst(variants);
  return ranked.find(({ baseline }) => !baseline) ?? ranked[0];
}

/** Blank for a variant that made no call that we saw: it has no figure, rather than a figure of 0. */
function modelField(
  title: string,
  measure: keyof Effort,
  format: (value: number | null) => string,
): VariantField {
  return {
    title,
    when: usedModel,
    cell: (variant) => (usedModel(variant) ? format(variant.effort[measure]) : none),
  };
}

/** A row for each score of each variant, by the score's name. */
export function scoreRows(
  variants: readonly VariantSummary[],
): { name: string; id: string; estimate: Estimate; attempts: number }[] {
  return variants
    .flatMap(({ id, scores, scoreAttempts }) =>
      Object.entries(scores).map(([name, estimate]) => ({
        name,
        id,
        estimate,
        attempts: scoreAttempts[name] ?? 0,
      })),
    )
    .sort((a, b) => (a.name < b.name ? -1 : Number(a.name > b.name)));
}
