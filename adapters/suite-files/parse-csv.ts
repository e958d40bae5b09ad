import { CsvError, parse } from 'csv-parse/sync';
import { limits } from '../../domain/limits.js';
import { nameAmong } from '../../domain/suite/suggest.js';
import type { Parsed, Parts } from './parsed.js';
import { Refusal } from './user-file.js';

interface Row {
  cells: string[];
  line: number;
}

/** Spreadsheets write semicolons where the comma is the decimal mark, and tabs as "text". */
const delimiters = [',', ';', '\t', '|'];
const mostRowsAboveHeader = 20;

/**
 * A table's rows, with every cell as text. The header is the first row that has all of `columns`, which also tells
 * the delimiter, and passes over a title or Excel's `sep=` line.
 */
export function parseCsv(text: string, columns: readonly string[] = []): Parts {
  const lines = text.replace(/\r\n?/g, '\n');
  const tops = lines.split('\n', mostRowsAboveHeader);
  const headers = tops.flatMap((line, at) =>
    delimiters.map((delimiter) => ({ at, delimiter, names: cellsIn(line, delimiter) })),
  );
  const [header] = headers
    .map((each) => ({ ...each, found: columns.filter((name) => nameAmong(each.names, name)).length }))
    .filter(({ names }) => names.some(Boolean))
    .sort((a, b) => b.found - a.found || a.at - b.at || b.names.length - a.names.length);
  if (!header) return [];
  const start = tops.slice(0, header.at).reduce((length, line) => length + line.length + 1, 0);
  const [first, ...rows] = rowsOf(lines.slice(start), header.delimiter, header.at);
  const names = first?.cells ?? [];
  const repeated = names.find((name, at) => name && nameAmong(names.slice(0, at), name));
  if (repeated)
    throw new Refusal(`has two columns named "${repeated}"`, { line: first?.line, fix: 'Rename one' });
  return rows
    .filter(({ cells }) => cells.some(Boolean) && cells.some((cell, at) => cell !== names[at]))
    .map((row) => recordOf(row, names, header.delimiter));
}

/** Of one line, which may not be a whole row. */
function cellsIn(line: string, delimiter: string): string[] {
  return line.split(delimiter, 1000).map((cell) => cell.replaceAll('"', '').trim());
}

function recordOf({ cells, line }: Row, names: string[], delimiter: string): Parsed | Refusal {
  if (cells.findLastIndex(Boolean) > names.findLastIndex(Boolean)) {
    const fix = `Put a cell that holds ${JSON.stringify(delimiter)} in double quotes, or name its column`;
    return new Refusal('has more cells than the header', { line, fix });
  }
  const named = names.flatMap((name, at) => (name ? [[name, cells[at] ?? '']] : []));
  return { value: Object.fromEntries(named), lineOf: () => line };
}

function rowsOf(text: string, delimiter: string, linesAbove: number): Row[] {
  const rows: Row[] = [];
  let line = linesAbove + 1;
  const add = (cells: string[], raw: string): void => {
    // Typed text may hold bare quotes. But one that opens a cell and is never closed swallows the rows below it.
    if (cells.some((cell) => /^".*\n/.test(cell)) && !raw.includes('"""')) throw unclosed(line);
    if (cells.some(Boolean)) rows.push({ cells: cells.map((cell) => cell.trim()), line });
    if (rows.length > limits.cases + 1)
      throw new Refusal(`holds more than the limit of ${limits.cases} entries`);
    line += raw.split('\n').length - 1;
  };
  try {
    parse(text, {
      delimiter,
      record_delimiter: '\n',
      relax_quotes: true,
      relax_column_count: true,
      ltrim: delimiter !== '\t',
      raw: true,
      on_record: (read: unknown) => {
        const { record, raw } = read as { record: string[]; raw: string };
        return void add(record, raw);
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw error.code === 'CSV_QUOTE_NOT_CLOSED' ? unclosed(line) : new Refusal(error.message, { line });
  }
  return rows;
}

function unclosed(line: number): Refusal {
  return new Refusal('has a quote that is never closed', {
    line,
    fix: 'Close it, and write a quote inside a cell as ""',
  });
}
