import { parse, TomlError } from 'smol-toml';
import type { FieldPath } from '../../domain/suite/field-path.js';
import type { Parts } from './parsed.js';
import { Refusal } from './user-file.js';

export function parseToml(text: string): Parts {
  try {
    return [{ value: parse(text), lineOf: (path) => lineOf(text, path) }];
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return [new Refusal(error.message.split('\n')[0] ?? '', { line: error.line })];
  }
}

/** The parser keeps no positions, so this finds the header or the key that shares most of the path. */
function lineOf(text: string, path: FieldPath): number {
  const wanted = `${path.join('.')}.`;
  const namesIn = (dotted: string) =>
    dotted.split('.').map((name) => name.trim().replace(/^["']|["']$/g, ''));
  const itemsSeen = new Map<string, number>();
  let [table, best] = ['', { line: 1, length: 0 }];
  for (const [at, line] of text.split('\n').entries()) {
    const [, brackets, header, key] = /^\s*(?:(\[\[?)([\w."' -]+)\]|([\w."' -]+)=)/.exec(line) ?? [];
    if (header) {
      table = namesIn(header).reduce((above, name, depth, { length }) => {
        const own = `${above}${name}.`;
        if (brackets === '[[' && depth === length - 1) itemsSeen.set(own, (itemsSeen.get(own) ?? -1) + 1);
        return itemsSeen.has(own) ? `${own}${itemsSeen.get(own)}.` : own;
      }, '');
    }
    const here = key ? `${table}${namesIn(key).join('.')}.` : table;
    if (wanted.startsWith(here) && here.length > best.length) best = { line: at + 1, length: here.length };
  }
  return best.line;
}
