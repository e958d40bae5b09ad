/** Turns a row into a written task. A cell is put in once, so braces in it stay text. */
import { RE2JS } from 're2js';
import { isMapping, valueAt } from '../../../domain/suite/field-path.js';
import { nameAmong } from '../../../domain/suite/suggest.js';

type Row = Record<string, unknown>;

const placeholder = /\{\{\s*([^{}\n]+?)\s*\}\}/g;
const onlyPlaceholder = new RegExp(`^\\s*${placeholder.source}\\s*$`);

/** Keys that may be left out, and are where their cell is empty. */
const optional = new Set(['reference', 'solution', 'files', 'image', 'tolerance']);
/** Keys that take a cell's own value, such as a list. Others take its text. */
const structured = new Set(['json', 'data', 'contains', 'number', 'expect', 'labels']);

export function columnsIn(template: unknown): string[] {
  if (typeof template === 'string') return [...template.matchAll(placeholder)].map(([, name = '']) => name);
  const parts = typeof template === 'object' && template !== null ? Object.values(template) : [];
  return [...new Set(parts.flatMap(columnsIn))];
}

/** A column's case and spacing do not count. `a.b` and `a.0` reach into a JSON row. */
export function cellOf(row: Row, name: string): unknown {
  const keyOf = (written: string) =>
    Object.hasOwn(row, written) ? written : nameAmong(Object.keys(row), written);
  const whole = keyOf(name);
  if (whole !== undefined) return row[whole] ?? '';
  const [first = '', ...below] = name.split('.');
  const key = keyOf(first);
  return key === undefined ? undefined : valueAt(row[key], below);
}

export function fill(template: unknown, row: Row, key = ''): unknown {
  if (Array.isArray(template)) return template.map((item) => fill(item, row, key === 'contains' ? '' : key));
  if (isMapping(template)) {
    const isFreeForm = key === 'json' || key === 'data';
    const filled = Object.entries(template).map(([name, part]) => {
      const value = fill(part, row, isFreeForm ? key : name);
      // A cell that holds true is the expected value, while `json: true` would take any JSON.
      const isTrueCell = name === 'json' && !isFreeForm && value === true && part !== true;
      return [name, isTrueCell ? 'true' : value] as const;
    });
    const isLeftOut = (name: string, value: unknown) =>
      value === '' && !isFreeForm && (key === 'labels' || optional.has(name));
    return Object.fromEntries(filled.filter(([name, value]) => !isLeftOut(name, value)));
  }
  if (typeof template !== 'string') return template;
  const [, only] = onlyPlaceholder.exec(template) ?? [];
  if (only !== undefined) return wholeCell(cellOf(row, only), key);
  return template.replace(placeholder, (_, name: string) => {
    const text = textOf(cellOf(row, name));
    return key === 'regex' ? RE2JS.quote(text) : text;
  });
}

function wholeCell(cell: unknown, key: string): unknown {
  if (key === 'tolerance') return cell === '' ? cell : Number(cell);
  if (key === 'contains') return Array.isArray(cell) ? cell.map(textOf) : textOf(cell);
  // A list or a mapping is no text to match or to choose, and the schema will say so.
  if (['equals', 'choice', 'regex'].includes(key) && typeof cell === 'object') return cell;
  return structured.has(key) ? cell : textOf(cell);
}

function textOf(cell: unknown): string {
  return typeof cell === 'string' ? cell : cell === null ? '' : JSON.stringify(cell);
}
