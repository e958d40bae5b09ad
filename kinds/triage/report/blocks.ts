import type { Block } from '../../../domain/report/blocks.js';
import { stability } from '../../../domain/report/cell.js';
import { list, paragraph, section, table } from '../../../domain/report/layout/table.js';
import {
  formatEstimate,
  formatNumber,
  formatPoints,
  formatPValue,
  plural,
} from '../../../domain/report/text.js';
import { failureTag, precedentEffect } from '../schema/findings.js';
import type { Agreement, Decision, Measurement, TriageAnalysis, VariantTriage } from './schema.js';

const decisionWords: Record<Decision['answer'], string> = {
  build: 'Build',
  dont_build: "Don't build",
  not_enough_evidence: 'Not enough evidence',
};

const name = { title: 'Variant', words: true, cell: ({ id }: { id: string }) => id };

/** A column for each key of some counts. */
function countFields<Row, Key extends string>(
  keys: readonly Key[],
  counts: (row: Row) => Record<Key, number>,
) {
  return keys.map((key) => ({ title: key, cell: (row: Row) => formatNumber(counts(row)[key]) }));
}

export function triageBlocks({ variants, agreement, measurements, decision }: TriageAnalysis): Block[] {
  return [
    ...section('Why triage failed', [...distribution(variants), ...agreementBlocks(agreement)]),
    ...section('Verdicts given', confusion(variants)),
    ...section(
      'Cards',
      table(variants, [name, ...countFields(stability.options, (row: VariantTriage) => row.stability)]),
    ),
    ...section('Past threads, as judged', addressable(variants)),
    ...section('Past threads, as measured', measured(measurements)),
    ...section(`Should we build RAG? ${decisionWords[decision.answer]}`, list(decision.reasons, true)),
  ];
}

function distribution(variants: VariantTriage[]): Block[] {
  return table(variants, [
    name,
    { title: 'Failed', cell: ({ failed, scored }) => `${formatNumber(failed)}/${formatNumber(scored)}` },
    ...countFields(failureTag.options, (row: VariantTriage) => row.failures),
  ]);
}

function agreementBlocks(agreement: Agreement | null): Block[] {
  if (!agreement) return [];
  const { labelled, agreed, share, overrules } = agreement;
  return paragraph(
    `People labelled ${plural(labelled, 'failure')} and agreed with the rules on ${agreed}: ${formatEstimate(share)}.`,
    ...overrules.map(({ rule, person, attempts }) => `${rule} became ${person} on ${attempts}.`),
  );
}

function confusion(variants: VariantTriage[]): Block[] {
  const rows = variants.flatMap(({ id, confusion }) =>
    Object.entries(confusion).map(([right, given]) => ({ id, right, given })),
  );
  return table(rows, [
    name,
    { title: 'Right verdict', words: true, cell: ({ right }) => right },
    ...countFields(Object.keys(rows[0]?.given ?? {}), (row: (typeof rows)[number]) => row.given),
  ]);
}

function addressable(variants: VariantTriage[]): Block[] {
  const rows = variants.flatMap(({ id, addressable }) => (addressable ? [{ id, ...addressable }] : []));
  return table(rows, [
    name,
    ...countFields(precedentEffect.options, (row: (typeof rows)[number]) => row.effects),
    {
      title: 'not judged',
      cell: ({ unjudged }) => formatNumber(unjudged),
      when: ({ unjudged }) => unjudged > 0,
    },
    { title: 'RAG-addressable', cell: ({ share }) => formatEstimate(share) },
  ]);
}

function measured(measurements: Measurement[]): Block[] {
  return table(measurements, [
    { title: 'With', words: true, cell: ({ candidate }) => candidate },
    { title: 'Without', words: true, cell: ({ baseline }) => baseline },
    { title: 'Fixed', cell: ({ fixed }) => formatNumber(fixed) },
    { title: 'Broken', cell: ({ broken }) => formatNumber(broken) },
    { title: 'Points', cell: ({ difference }) => formatEstimate(difference, formatPoints) },
    { title: 'p', cell: ({ pValue }) => formatPValue(pValue) },
  ]);
}
