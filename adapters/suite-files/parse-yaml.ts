import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseAllDocuments,
  visit,
  type YAMLError,
} from 'yaml';
import { limits } from '../../domain/limits.js';
import type { Problem } from '../../domain/problems.js';
import { messageOf } from '../../domain/problems.js';
import { oneLine } from '../../domain/report/text.js';
import type { FieldPath } from '../../domain/suite/field-path.js';
import { type Parsed, type Parts, repeatedKey, tooDeep } from './parsed.js';
import { Refusal } from './user-file.js';

type LineAt = (offset: number) => number;

const proseKeys = new Set(['issue', 'report', 'prompt', 'instructions', 'title', 'body', 'text']);

const quoteIt = 'Check the indentation, and put text that holds ": " or starts with a symbol in quotes';
const syntaxFixes: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces',
  BAD_DQ_ESCAPE: 'Use single quotes around text that holds backslashes',
};

/** What copying from a web page or a chat leaves behind, which the parser's own message would not name. */
const pastingFixes: [RegExp, string][] = [
  [/^```/m, 'Remove the ``` lines around it'],
  [/(?:^ *|[:-])\u00a0/m, 'Replace its no-break spaces with plain ones'],
];

export function* parseYaml(saved: string): Parts {
  const text = saved.replace(/\r\n?/g, '\n');
  const lines = new LineCounter();
  const lineAt: LineAt = (offset) => lines.linePos(offset).line;
  if (bracketsNestTooDeep(text)) return yield tooDeep();
  // The library's own check for repeated keys takes quadratic time.
  const options = { lineCounter: lines, merge: true, uniqueKeys: false, prettyErrors: false };
  for (const document of parseAllDocuments(text, { ...options, logLevel: 'silent' })) {
    // Later syntax errors in a document mostly follow from the first.
    const [error] = document.errors;
    if (error) yield syntaxRefusal(error, lineAt(error.pos[0]), text);
    else yield* partsOf(document, lineAt, text);
  }
}

/** Lexing can stop at the limit, where parsing would first take in the whole file. */
function bracketsNestTooDeep(text: string): boolean {
  let depth = 0;
  for (const token of new Lexer().lex(text)) {
    if (token === '[' || token === '{') depth++;
    if (token === ']' || token === '}') depth--;
    if (depth > limits.nesting) return true;
  }
  return false;
}

function syntaxRefusal({ code, message }: YAMLError, line: number, text: string): Refusal {
  if (code === 'RESOURCE_EXHAUSTION') return tooDeep(line);
  const pasted = pastingFixes.find(([sign]) => sign.test(text))?.[1];
  return new Refusal(`is not valid YAML: ${message}`, { line, fix: pasted ?? syntaxFixes[code] ?? quoteIt });
}

function partsOf(document: Document, lineAt: LineAt, text: string): Parts {
  const refusals = inspect(document, lineAt);
  if (refusals.length > 0) return refusals;
  try {
    const parsed: Parsed = {
      value: document.toJS({ maxAliasCount: limits.cases }),
      warnings: cutTexts(document, lineAt, text),
      lineOf: (path) => lineAt(locate(document, path).offset),
      spellingOf(path) {
        const { node } = locate(document, path);
        return isScalar(node) && ['number', 'boolean'].includes(typeof node.value) ? node.source : undefined;
      },
    };
    return [parsed];
  } catch (error) {
    const line = lineAt(document.contents?.range?.[0] ?? 0);
    return [new Refusal(`its anchors cannot be expanded: ${messageOf(error)}`, { line })];
  }
}

/** Finds repeated keys and loose aliases, and keeps names such as `007` and `1.10` as they were typed. */
function inspect(document: Document, lineAt: LineAt): Refusal[] {
  const refusals: Refusal[] = [];
  const anchors = new Set<string | undefined>();
  visit(document, {
    Node(role, node, ancestors) {
      const line = () => lineAt(node.range?.[0] ?? 0);
      if (ancestors.length > 2 * limits.nesting + 1) {
        refusals.push(tooDeep(line()));
        return visit.BREAK;
      }
      if (!isAlias(node)) anchors.add(node.anchor);
      else if (!anchors.has(node.source)) {
        const fix = 'Put a glob or other text that starts with * in quotes';
        refusals.push(new Refusal(`*${node.source} names no anchor`, { line: line(), fix }));
      }
      if (isMap(node)) refusals.push(...repeatsIn(node.items, lineAt));
      if (isScalar(node) && typeof node.value === 'number' && (role === 'key' || isName(ancestors))) {
        node.value = node.source;
      }
      return undefined;
    },
  });
  return refusals;
}

/** In YAML, a space and a # end unquoted text. What follows is a comment, though it may not be meant as one. */
function cutTexts(document: Document, lineAt: LineAt, text: string): Problem[] {
  const warnings: Problem[] = [];
  visit(document, {
    Scalar(role, { type, source, range }, ancestors) {
      if (role === 'key' || type !== 'PLAIN' || !range) return;
      const [start, end, afterComment] = range;
      const [, gap = '', comment = ''] = /^([ \t]*)(#.*)/.exec(text.slice(end, afterComment)) ?? [];
      // People type a comment with a space after the #, and seldom one space after a sentence.
      const isProse = proseKeys.has(String(ancestors.findLast(isPair)?.key)) && gap.length === 1;
      if (!comment || !(isProse || /^#[^\s#]/.test(comment))) return;
      const message = `the text was read as ${JSON.stringify(oneLine(source ?? '', 200))}, since ${JSON.stringify(oneLine(comment, 60))} is a comment in YAML`;
      warnings.push({ line: lineAt(start), message, fix: 'To keep all of it, put the text in quotes.' });
    },
  });
  return warnings;
}

function isName(ancestors: readonly unknown[]): boolean {
  const keyOf = (pair: unknown) => (isPair(pair) ? String(pair.key) : '');
  return keyOf(ancestors.at(-1)) === 'id' || keyOf(ancestors.at(-3)) === 'labels';
}

function repeatsIn(pairs: { key: unknown }[], lineAt: LineAt): Refusal[] {
  const seen = new Set<unknown>();
  return pairs.flatMap(({ key }) => {
    if (!isScalar(key) || key.source === '<<') return [];
    if (seen.has(key.source)) return repeatedKey(String(key.source), lineAt(key.range?.[0] ?? 0));
    seen.add(key.source);
    return [];
  });
}

/** The node at a path, and where the last step that exists is written. */
function locate(document: Document, path: FieldPath): { node: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const start = pair?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
    if (isAlias(node)) node = node.resolve(document);
  }
  return { node, offset };
}
