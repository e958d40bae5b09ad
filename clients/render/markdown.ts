import type { Block } from '../../domain/report/blocks.js';
import { oneLine } from '../../domain/report/text.js';

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Marks that GitHub's Markdown would act on. It leaves alone `wrong_table`, `$0.25` and `[1%, 9%]`, so we do. */
const markup = /[\\`*~|#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|\$(?!\d)|\](?=[([:])/gu;

/** GitHub would notify whoever a case or a variant happens to name. A zero-width space stops it. */
const mention = /(?<![\p{L}\p{N}])@(?=[a-z\d])/giu;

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
    case 'commands':
      return block.lines.map((line) => `    ${oneLine(line)}`).join('\n');
    case 'table':
      return [
        block.columns.map(({ title }) => literalCell(title)),
        block.columns.map(({ align }) => (align === 'right' ? '--:' : '---')),
        ...block.rows.map((row, at) => row.map((text, column) => linked(text, block.links?.[at]?.[column]))),
      ]
        .map((cells) => `| ${cells.join(' | ')} |`)
        .join('\n');
  }
}

function linked(text: string, url: string | null | undefined): string {
  if (!url) return literalCell(text);
  return `[${literalCell(text)}](${url.replace(/[()|]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)})`;
}

/** Also escapes what would open a list or a task at the start of a line. */
function literal(text: string): string {
  return literalCell(text).replace(/^[-+[]|(?<=^\d+)[.)](?= |$)/, '\\$&');
}

function literalCell(text: string): string {
  return oneLine(text)
    .replace(markup, '\\$&')
    .replace(/[&<>]/g, (mark) => entities[mark] ?? mark)
    .replace(mention, '@&#8203;');
}
