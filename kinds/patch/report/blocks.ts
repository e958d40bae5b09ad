import type { Block } from '../../../domain/report/blocks.js';
import { type Field, paragraph, section, table } from '../../../domain/report/layout/table.js';
import {
  formatEstimate,
  formatNumber,
  formatPercent,
  formatPValue,
  formatSigned,
} from '../../../domain/report/text.js';
import { sum } from '../../../domain/statistics/descriptive.js';
import { type Dimension, dimension } from '../schema/settings.js';
import type { RubricPair } from './rubric-summary.js';
import type { PatchSummary, PatchVariant } from './summary.js';

const mostPairs = 10;

const variantField: Field<{ id: string }> = { title: 'Variant', words: true, cell: ({ id }) => id };
const titleOf = (word: string) => word.replace(/^./, (letter) => letter.toUpperCase());
const level = (value: number | null) => formatNumber(value, 1);
const change = (value: number | null) => formatSigned(value, level);

export function patchBlocks({ variants, pairs, agreement }: PatchSummary): Block[] {
  return [
    ...section('Rubric, 0 to 4 against the reference', [...rubricTable(variants), ...pairBlocks(pairs)]),
    ...section("The judges' agreement", agreementBlocks(agreement)),
    ...section('Why patches failed', causeBlocks(variants)),
    ...section('How far agents got with what the reference changes', funnelTable(variants)),
    ...section('Habits, in attempts', habitTable(variants)),
  ];
}

function dimensionFields<Row>(
  value: (row: Row, name: Dimension) => number | null,
  format: typeof level,
): Field<Row>[] {
  return dimension.options.map((name) => ({
    title: titleOf(name),
    when: (row) => value(row, name) !== null,
    cell: (row) => format(value(row, name)),
  }));
}

function rubricTable(variants: PatchVariant[]): Block[] {
  const scored = variants.filter(({ rubric }) => rubric.files.value !== null);
  return table(scored, [
    variantField,
    ...dimensionFields<PatchVariant>(({ rubric }, name) => rubric[name].value, level),
  ]);
}

function pairBlocks(pairs: RubricPair[]): Block[] {
  const clearest = pairs.toSorted((a, b) => (a.overall.pValue ?? 1) - (b.overall.pValue ?? 1));
  return [
    ...table(pairs.length > mostPairs ? clearest.slice(0, mostPairs) : pairs, [
      { title: 'A vs B', words: true, cell: ({ baseline, candidate }) => `${candidate} vs ${baseline}` },
      ...dimensionFields<RubricPair>(({ dimensions }, name) => dimensions[name].value, change),
      { title: 'Mean, 95% interval', cell: ({ overall }) => formatEstimate(overall.difference, change) },
      { title: 'Holm p', cell: ({ adjustedPValue }) => formatPValue(adjustedPValue) },
    ]),
    ...paragraph(
      pairs.length > mostPairs && `The ${mostPairs} clearest of ${pairs.length} pairs. --json has all.`,
    ),
  ];
}

function agreementBlocks(agreement: PatchSummary['agreement']): Block[] {
  return [
    ...table(agreement, [
      { title: 'Dimension', words: true, cell: (row) => titleOf(row.dimension) },
      { title: 'Attempts', cell: ({ attempts }) => formatNumber(attempts) },
      { title: 'Same level', cell: ({ exact }) => formatPercent(exact) },
      { title: 'Within one', cell: ({ withinOne }) => formatPercent(withinOne) },
      { title: 'Alpha', cell: ({ alpha }) => formatNumber(alpha, 2) },
    ]),
    ...paragraph(
      agreement.length > 0 && "Krippendorff's alpha is 1 where judges always agree, and 0 at chance.",
    ),
  ];
}

function countField<Row>(title: string, count: (row: Row) => number, always = true): Field<Row> {
  return { title, when: (row) => always || count(row) > 0, cell: (row) => formatNumber(count(row)) };
}

function causeBlocks(variants: PatchVariant[]): Block[] {
  const explained = ({ causes }: PatchVariant) => sum(Object.values(causes));
  if (!variants.some(explained)) return [];
  return [
    ...table(
      variants.filter(({ failures }) => failures > 0),
      [
        variantField,
        countField('Failures', ({ failures }) => failures),
        countField('Retrieval', ({ causes }) => causes.retrieval),
        countField('Scope', ({ causes }) => causes.scope),
        countField('Reasoning', ({ causes }) => causes.reasoning),
        countField('Cannot tell', (variant) => variant.failures - explained(variant), false),
      ],
    ),
    ...paragraph(
      'Retrieval: it read none of the right code. Scope: it changed only some of the right places.',
      'Reasoning: it reached the right code and got it wrong.',
    ),
  ];
}

function funnelTable(variants: PatchVariant[]): Block[] {
  const rows = variants
    .flatMap(({ id, funnel }) => Object.entries(funnel).map(([of, steps]) => ({ id, of, steps })))
    .filter(({ steps }) => sum(Object.values(steps)) > 0);
  const traced = rows.some(({ steps }) => steps.unseen + steps.surfaced + steps.read > 0);
  return table(rows, [
    variantField,
    { title: 'Of', words: true, cell: ({ of }) => of },
    countField('Never surfaced', ({ steps }) => steps.unseen, traced),
    countField('Not read', ({ steps }) => steps.surfaced, traced),
    countField('Read, not changed', ({ steps }) => steps.read, traced),
    countField('Not changed, no trace', ({ steps }) => steps.untraced, false),
    countField('Changed', ({ steps }) => steps.changed),
  ]);
}

function habitTable(variants: PatchVariant[]): Block[] {
  return table(variants.some(({ flags }) => sum(Object.values(flags)) > 0) ? variants : [], [
    variantField,
    countField('Attempts', ({ attempts }) => attempts),
    countField('New abstraction', ({ flags }) => flags.new_abstraction),
    countField('Tests added, not updated', ({ flags }) => flags.tests_added_not_updated),
    countField('Skipped search', ({ flags }) => flags.skipped_search, false),
  ]);
}
