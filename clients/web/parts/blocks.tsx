import type { ReactNode } from 'react';
import type { Block } from '../../../domain/report/blocks.js';
import { Card } from './card.js';
import { Table } from './table.js';
import { visible } from './text.js';

export interface Section {
  title: string;
  blocks: Exclude<Block, { type: 'heading' }>[];
}

export function sectionsOf(blocks: Block[]): Section[] {
  const sections: Section[] = [];
  for (const block of blocks) {
    if (block.type === 'heading') sections.push({ title: block.text, blocks: [] });
    else sections.at(-1)?.blocks.push(block);
  }
  return sections;
}

/** Part of a report as the terminal and Markdown have it. */
export function SectionCard({ title, blocks }: Section): ReactNode {
  return (
    <Card title={visible(title)}>
      <Blocks title={title} blocks={blocks} />
    </Card>
  );
}

/** `title` names its tables. Headings are left to the caller. */
export function Blocks({ title, blocks }: { title: string; blocks: Block[] }): ReactNode {
  return blocks.map(
    (block) =>
      block.type !== 'heading' && <Content key={JSON.stringify(block)} title={title} block={block} />,
  );
}

function Content({ title, block }: { title: string; block: Section['blocks'][number] }): ReactNode {
  if (block.type === 'paragraph') return <p className="prose">{visible(block.text)}</p>;
  if (block.type === 'list') return <List items={block.items} />;
  if (block.type === 'commands') return <pre>{visible(block.lines.join('\n'))}</pre>;
  const fields = block.columns.map((column, index) => ({
    title: visible(column.title),
    className: column.align === 'right' ? 'figure' : undefined,
    cell: (row: string[]) => visible(row[index] ?? ''),
  }));
  return <Table name={title} rows={block.rows} fields={fields} />;
}

export function List({ items }: { items: string[] }): ReactNode {
  return (
    <ul className="prose">
      {[...new Set(items)].map((item) => (
        <li key={item}>{visible(item)}</li>
      ))}
    </ul>
  );
}

export function Warnings({ title, items }: { title: string; items: string[] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <div className="notice warn">
      <b>{title}</b>
      <List items={items} />
    </div>
  );
}
