import { stringify } from 'csv-stringify/sync';
import type { Report } from '../../domain/report/report.js';
import { labelOf } from '../../domain/report/selection.js';
import { oneLine } from '../../domain/report/text.js';

export type CsvValue = string | number | boolean | null | undefined;

/** Text that a spreadsheet would take for a formula gets a leading apostrophe. Undefined values are empty. */
export function csvText(rows: CsvValue[][]): string {
  const cast = { string: (text: string) => oneLine(text), boolean: String };
  return stringify(rows, { cast, escape_formulas: true, quoted_match: ';', eof: false });
}

/** A row for each case and variant. */
export function reportCsv({ runId, labels, cases }: Report): string {
  const counts = ['scored', 'passes', 'errors', 'unscored', 'missing', 'rate', 'stability'] as const;
  const names = labels.map(({ name }) => name);
  const titles = ['run', 'case', 'variant', ...counts, 'meanMs', 'meanTokens', 'meanUsd'];
  const rows = cases.flatMap((entry) =>
    entry.cells.map((cell) => [
      runId,
      entry.id,
      cell.variant,
      ...counts.map((key) => cell[key]),
      cell.effort.ms,
      cell.effort.totalTokens,
      cell.effort.usd,
      ...names.map((name) => labelOf(entry, name)),
    ]),
  );
  return csvText([[...titles, ...names.map((name) => `label:${name}`)], ...rows]);
}
