import type { Block } from '../../domain/report/blocks.js';
import { oneLine } from '../../domain/report/text.js';

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Marks that GitHub's Markdown would act on. It leaves alone `wrong_table`, `$0.25` and `[1%, 9%]`, so we do. */
const markup = /[\\`*~|#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|\$(?!\d)|\](?=[([:])/gu;

export function markdownText(blocks: readonly Block[]): string {
  return blocks.map(draw).join('\n\n');
}

function draw(block: Block, index: number): string {
  switch (block.type) {
    case 'heading':
      return `${index === 0 ? '#' : '##'} ${literal(block.text)}`;
    case 'paragraph':
      return literal(block.text);
    case 'list':
      return block.items.map((item) => `- ${literal(item)}`).join('\n');
    case 'table':
      return [
        block.columns.map(({ title }) => literalCell(title)),
        block.columns.map(({ align }) => (align === 'right' ? '--:' : '---')),
        ...block.rows.map((row) => row.map(literalCell)),
      ]
        .map((cells) => `| ${cells.join(' | ')} |`)
        .join('\n');
  }
}

/** Also escapes what would open a list or a task at the start of a line. */
function literal(text: string): string {
  return literalCell(text).replace(/^[-+[]|(?<=^\d+)[.)](?= |$)/, '\\$&');
}

function literalCell(text: string): string {
  return oneLine(text)
    .replace(markup, '\\$&')
    .replace(/[&<>]/g, (mark) => entities[mark] ?? mark);
}
