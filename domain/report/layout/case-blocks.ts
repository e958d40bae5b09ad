import type { Block } from '../blocks.js';
import type { Cell } from '../cell.js';
import type { Report } from '../report.js';
import { formatMs, formatNumber, formatPercent, plural } from '../text.js';
import { paragraph, section, table } from './table.js';
import { nameField } from './variant-fields.js';

/** The long tables: a row for each k, and for each case. */
export function caseBlocks(report: Report): Block[] {
  const timed = report.variants.some(({ effort }) => effort.ms);
  const averages = report.variants.map(({ effort }) => formatMs(effort.ms));
  return [
    ...section('pass@k and pass^k', report.attempts > 1 ? byK(report) : []),
    ...section('Passes per case', [
      grid(report, describeCell),
      ...paragraph(
        'Flaky: some attempts passed and some failed. Extra attempts count in that, and in no rate.',
      ),
    ]),
    ...section('Time per case', timed ? [grid(report, ({ effort }) => formatMs(effort.ms), averages)] : []),
  ];
}

function byK({ variants, attempts }: Report): Block[] {
  const ks = Array.from({ length: attempts }, (_, index) => index + 1);
  const rows = variants.flatMap((variant) => ks.map((k) => ({ variant, k })));
  return table(rows, [
    { title: 'Variant', words: true, cell: ({ variant }) => nameField.cell(variant) },
    { title: 'k', cell: ({ k }) => String(k) },
    { title: 'pass@k', cell: ({ variant, k }) => formatPercent(variant.passAtK[k] ?? null) },
    { title: 'pass^k', cell: ({ variant, k }) => formatPercent(variant.passHatK[k] ?? null) },
    { title: 'Cases left out', cell: ({ variant, k }) => formatNumber(variant.leftOutOfK[k] ?? null) },
  ]);
}

function grid({ variants, cases }: Report, describe: (cell: Cell) => string, averages?: string[]): Block {
  const rows = cases.map(({ id, cells }) => [id, ...cells.map(describe)]);
  return {
    type: 'table',
    columns: [{ title: 'Case' }, ...variants.map(({ id }) => ({ title: id, align: 'right' as const }))],
    rows: averages ? [...rows, ['Average', ...averages]] : rows,
  };
}

function describeCell({ passes, scored, errors, unscored, missing, stability }: Cell): string {
  return [
    scored > 0 && `${stability === 'flaky' ? 'flaky ' : ''}${passes}/${scored}`,
    errors > 0 && plural(errors, 'error'),
    unscored > 0 && `${unscored} unscored`,
    missing > 0 && `${missing} not made`,
  ]
    .filter(Boolean)
    .join(', ');
}
