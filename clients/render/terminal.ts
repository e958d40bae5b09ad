import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import type { Block, Column } from '../../domain/report/blocks.js';
import { oneLine } from '../../domain/report/text.js';
import { sum } from '../../domain/statistics/descriptive.js';

const pageWidth = 100;
const gap = '  ';
/** A column of words is wrapped down to this before its table is split. */
const narrowest = 24;

interface Strip extends Column {
  /** The title, then the cells. */
  texts: string[];
  width: number;
}

export function terminalText(blocks: readonly Block[]): string {
  return blocks
    .map((block, index) => (index === 0 || blocks[index - 1]?.type === 'heading' ? '' : '\n') + draw(block))
    .join('\n');
}

function draw(block: Block): string {
  switch (block.type) {
    case 'heading':
      return wrap(`== ${oneLine(block.text)}`, pageWidth).join('\n');
    case 'paragraph':
      return wrap(oneLine(block.text), pageWidth).join('\n');
    case 'list':
      return block.items.map((item) => `- ${wrap(oneLine(item), pageWidth - 2).join('\n  ')}`).join('\n');
    case 'commands':
      // Not wrapped, so that each can be pasted.
      return block.lines.map((line) => `  ${oneLine(line)}`).join('\n');
    case 'table':
      return pagesOf(stripsOf(block.columns, block.rows)).map(drawTable).join('\n\n');
  }
}

function wrap(text: string, width: number): string[] {
  return widthOf(text) <= width ? [text] : wrapAnsi(text, width, { hard: true }).split('\n');
}

/** Measuring by graphemes is slow, and a long table is nearly all ASCII. */
function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}

function stripsOf(columns: Column[], rows: string[][]): Strip[] {
  return columns.map((column, index) => {
    const texts = [column.title, ...rows.map((row) => row[index] ?? '')].map((text) => oneLine(text));
    return { ...column, texts, width: texts.reduce((most, text) => Math.max(most, widthOf(text)), 1) };
  });
}

/** A table that cannot be made to fit goes on below itself, with its first column repeated. */
function pagesOf([first, ...rest]: Strip[]): Strip[][] {
  if (!first) return [];
  let page = [first];
  const pages = [page];
  for (const strip of rest) {
    if (spanOf([...page, strip].map(({ width }) => Math.min(width, narrowest))) > pageWidth) {
      page = [first];
      pages.push(page);
    }
    page.push(strip);
  }
  return pages.map(squeezed);
}

function squeezed(strips: Strip[]): Strip[] {
  let most = pageWidth;
  while (spanOf(strips.map(({ width }) => Math.min(width, most))) > pageWidth) most -= 1;
  return strips.map((strip) => ({ ...strip, width: Math.min(strip.width, most) }));
}

function spanOf(widths: number[]): number {
  return sum(widths) + gap.length * (widths.length - 1);
}

function drawTable(strips: Strip[]): string {
  const [titles, ...rows] = (strips[0]?.texts ?? []).map((_, row) => drawRow(strips, row));
  return [titles, strips.map(({ width }) => '-'.repeat(width)).join(gap), ...rows].join('\n');
}

function drawRow(strips: Strip[], row: number): string {
  const cells = strips.map((strip) => ({ strip, lines: wrap(strip.texts[row] ?? '', strip.width) }));
  const height = Math.max(...cells.map(({ lines }) => lines.length));
  return Array.from({ length: height }, (_, line) =>
    cells
      .map(({ strip, lines }) => pad(lines[line] ?? '', strip))
      .join(gap)
      .trimEnd(),
  ).join('\n');
}

function pad(text: string, { width, align }: Strip): string {
  const room = ' '.repeat(Math.max(width - widthOf(text), 0));
  return align === 'right' ? room + text : text + room;
}
