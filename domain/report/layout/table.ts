import type { Block } from '../blocks.js';
import { formatNumber } from '../text.js';

/** A column: its title, how a row fills it, and whether it is worth showing. */
export interface Field<Row> {
  title: string;
  cell(row: Row): string;
  link?(row: Row): string;
  /** Words go on the left. Figures, the default, go on the right. */
  words?: boolean;
  /** The column is left out unless this holds for some row. */
  when?(row: Row): boolean;
}

export function table<Row>(rows: readonly Row[], fields: Field<NoInfer<Row>>[]): Block[] {
  if (rows.length === 0) return [];
  const shown = fields.filter(({ when }) => !when || rows.some(when));
  return [
    {
      type: 'table',
      columns: shown.map(({ title, words }) => ({ title, align: words ? 'left' : 'right' })),
      rows: rows.map((row) => shown.map(({ cell }) => cell(row))),
      ...(shown.some(({ link }) => link) && {
        links: rows.map((row) => shown.map(({ link }) => link?.(row) ?? null)),
      }),
    },
  ];
}

/** Nothing at all where there is no content. */
export function section(title: string, content: Block[]): Block[] {
  return content.length === 0 ? [] : [{ type: 'heading', text: title }, ...content];
}

/** Of those sentences that apply. */
export function paragraph(...sentences: (string | false | undefined)[]): Block[] {
  const text = sentences.filter(Boolean).join(' ');
  return text ? [{ type: 'paragraph', text }] : [];
}

/** Unless `full`, only the first few items. */
export function list(items: string[], full: boolean, few = 5): Block[] {
  if (items.length === 0) return [];
  if (full || items.length <= few + 1) return [{ type: 'list', items }];
  const more = `and ${formatNumber(items.length - few)} more (--full shows all)`;
  return [{ type: 'list', items: [...items.slice(0, few), more] }];
}
