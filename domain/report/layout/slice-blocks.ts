import { analysisBlocks } from '../analyses.js';
import type { Block } from '../blocks.js';
import { groupBy } from '../group.js';
import type { Slice } from '../report.js';
import { plural } from '../text.js';
import { pairFields, shownPairs } from './pair-blocks.js';
import { type Field, paragraph, section, table } from './table.js';
import { effortFields, nameField, rateFields, timeField, usedModel } from './variant-fields.js';

export function sliceBlocks(slices: Slice[], full: boolean): Block[] {
  return [...groupBy(slices, ({ label }) => label)].flatMap(([label, own]) => [
    ...section(`By ${label}`, tablesBy(label, own, full)),
    ...(full ? own.flatMap(analysesOf) : []),
  ]);
}

function tablesBy(label: string, slices: Slice[], full: boolean): Block[] {
  const sliceField: Field<{ slice: Slice }> = {
    title: label,
    words: true,
    cell: ({ slice }) => nameOf(slice),
  };
  const variants = slices.flatMap((slice) => slice.variants.map((variant) => ({ ...variant, slice })));
  const metered = variants.filter(usedModel);
  const pairs = slices.flatMap((slice) => shownPairs(slice, full).map((pair) => ({ ...pair, slice })));
  return [
    ...table(variants, [sliceField, nameField, ...rateFields, timeField]),
    ...table(metered, [sliceField, nameField, ...effortFields.slice(1)]),
    ...table(pairs, [sliceField, ...pairFields]),
    ...paragraph(
      pairs.length > 0 && 'p is adjusted within each slice only: take a finding as a lead to test.',
    ),
  ];
}

function analysesOf(slice: Slice): Block[] {
  return analysisBlocks(slice.analyses).map((block) =>
    block.type === 'heading'
      ? { ...block, text: `${block.text}, by ${slice.label}: ${nameOf(slice)}` }
      : block,
  );
}

function nameOf({ value, cases }: Slice): string {
  return `${value ?? 'no label'} (${plural(cases, 'case')})`;
}
