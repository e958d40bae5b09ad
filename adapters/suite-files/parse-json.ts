import {
  type JSONVisitor,
  type ParseErrorCode,
  printParseErrorCode,
  parse as tolerantParse,
  visit,
} from 'jsonc-parser';
import { limits } from '../../domain/limits.js';
import { messageOf } from '../../domain/problems.js';
import type { FieldPath } from '../../domain/suite/field-path.js';
import { type Parsed, type Parts, repeatedKey, tooDeep } from './parsed.js';
import { Refusal } from './user-file.js';

const tolerance = { allowTrailingComma: true, allowEmptyContent: true };

/** JSON and JSONL are told apart by their content: tools write either under both names. */
export function parseJson(text: string): Parts {
  if (/^\s*```/.test(text))
    return [new Refusal('is not valid JSON', { fix: 'Remove the ``` lines around it' })];
  if (/^\s*(?:\/\/[^\r\n]*[\r\n]\s*)*\{[^\r\n]*[\r\n](?<![[,]\s*)\s*\{/.test(text)) return parseLines(text);
  const lineOf = lineFinder(text);
  // Only a file small enough to have been typed is worth the slower check for repeated keys.
  const quick = text.length > limits.suiteFileBytes ? parseNatively(text, lineOf) : undefined;
  if (quick && !(quick instanceof Refusal)) return [quick];
  return [firstFault(text) ?? { value: tolerantParse(text, [], tolerance), lineOf }];
}

function* parseLines(text: string): Parts {
  let line = 0;
  for (const [, row = ''] of text.matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g)) {
    const at = ++line;
    if (!/^\s*(?:\/\/|$)/.test(row)) yield parseNatively(row.trim(), () => at, at);
  }
}

function parseNatively(text: string, lineOf: Parsed['lineOf'], line?: number): Parsed | Refusal {
  try {
    return { value: JSON.parse(text), lineOf };
  } catch (error) {
    const fix = 'Write one whole JSON object on each line';
    return new Refusal(`is not valid JSON: ${messageOf(error)}`, { line, fix });
  }
}

function inWords(code: ParseErrorCode): string {
  return printParseErrorCode(code)
    .replace(/(?<=.)[A-Z]/g, ' $&')
    .toLowerCase();
}

function firstFault(text: string): Refusal | undefined {
  const open: Set<string>[] = [];
  const begin = (_offset: number, _length: number, line: number) => {
    if (open.push(new Set()) > limits.nesting) throw tooDeep(line + 1);
  };
  const visitor: JSONVisitor = {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
    onObjectProperty(key, _offset, _length, line) {
      if (open.at(-1)?.has(key)) throw repeatedKey(key, line + 1);
      open.at(-1)?.add(key);
    },
    onError(code, _offset, _length, line, column) {
      throw new Refusal(`is not valid JSON: ${inWords(code)} at column ${column + 1}`, { line: line + 1 });
    },
  };
  try {
    visit(text, visitor, tolerance);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

/** Maps the file only once a line is asked for, which a file with no problem never does. */
function lineFinder(text: string): Parsed['lineOf'] {
  let lines: Map<string, number> | undefined;
  const find = (path: FieldPath): number | undefined => {
    lines ??= linesOf(text);
    return lines.get(path.join('\0')) ?? (path.length > 0 ? find(path.slice(0, -1)) : undefined);
  };
  return find;
}

function linesOf(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  const note: JSONVisitor['onObjectBegin'] = (_offset, _length, line, _column, path) =>
    path().length <= limits.nesting && Boolean(lines.set(path().join('\0'), line + 1));
  visit(text, {
    onObjectBegin: note,
    onArrayBegin: note,
    onLiteralValue: (_value, ...place) => void note(...place),
  });
  return lines;
}
