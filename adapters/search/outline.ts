import { createRequire } from 'node:module';
import type { Node, Parser } from 'web-tree-sitter';
import type { Definition } from '../../domain/search/definition.js';
import { type Grammar, grammarOf } from './grammars.js';

const functionValues = ['arrow_function', 'function_expression', 'generator_function'];
const wrappers = ['decorated_definition', 'template_declaration'];
/** Counted in the parser's progress reports, not in time, so that a file parses alike on every machine. */
const parseBudget = 50_000;
const longestName = 200;

const parsers = new Map<string, Promise<Parser>>();
let runtime: Promise<void> | undefined;

/**
 * The functions and types that a file defines, nested ones included, outer before inner.
 * Empty for a language with no grammar. Syntax errors cost only the definitions that they break.
 */
export async function outline(path: string, text: string): Promise<Definition[]> {
  const grammar = grammarOf(path);
  if (!grammar) return [];
  const parser = await parserFor(grammar);
  let reports = 0;
  const tree = parser.parse(text, null, { progressCallback: () => ++reports > parseBudget });
  if (!tree) {
    parser.reset();
    return [];
  }
  try {
    return definitionsIn(tree.rootNode, grammar);
  } finally {
    tree.delete();
  }
}

function parserFor({ name }: Grammar): Promise<Parser> {
  const parser = parsers.get(name) ?? loadParser(name);
  parsers.set(name, parser);
  return parser;
}

async function loadParser(name: string): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter');
  runtime ??= Parser.init();
  await runtime;
  const file = createRequire(import.meta.url).resolve(
    `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`,
  );
  return new Parser().setLanguage(await Language.load(file));
}

function definitionsIn(root: Node, { functions, types, bindings = [] }: Grammar): Definition[] {
  const definitions: Definition[] = [];
  let enclosing: { name: string; endIndex: number }[] = [];
  for (const node of root.descendantsOfType([...functions, ...types, ...bindings])) {
    if (bindings.includes(node.type) ? !bindsFunction(node) : isMereMention(node)) continue;
    const own = nameOf(node);
    if (!own) continue;
    enclosing = enclosing.filter((outer) => outer.endIndex > node.startIndex);
    const name = [enclosing.at(-1)?.name, own].filter(Boolean).join('.').slice(-longestName);
    enclosing.push({ name, endIndex: node.endIndex });
    definitions.push({ name, kind: types.includes(node.type) ? 'type' : 'function', ...linesOf(node) });
  }
  return definitions;
}

function bindsFunction(node: Node): boolean {
  return functionValues.includes(field(node, 'value', 'right')?.type ?? '');
}

/** C's `struct point p;` is the same kind of node as the struct's definition, without the body. */
function isMereMention(node: Node): boolean {
  return node.type.endsWith('_specifier') && !field(node, 'body');
}

function nameOf(node: Node): string | undefined {
  const receiver = field(node, 'receiver')?.descendantsOfType('type_identifier')[0];
  const named = declaredBy(node) ?? field(node, 'name', 'property', 'key', 'left');
  const name = (named ?? (node.type === 'impl_item' ? field(node, 'type') : undefined))?.text;
  const plain = name?.replace(/<.*>|\s+|\.prototype\b/gs, '').replaceAll('::', '.');
  return receiver ? `${receiver.text}.${plain}` : plain;
}

/** In C and C++ the name lies at the bottom of a chain of pointer, reference and function declarators. */
function declaredBy(node: Node): Node | undefined {
  let declarator = field(node, 'declarator');
  while (declarator?.type.endsWith('_declarator')) {
    declarator = field(declarator, 'declarator') ?? declarator.lastNamedChild ?? undefined;
  }
  return declarator;
}

function linesOf(node: Node): Pick<Definition, 'startLine' | 'endLine'> {
  const { parent, endPosition } = node;
  const whole = parent && wrappers.includes(parent.type) ? parent : node;
  return { startLine: whole.startPosition.row + 1, endLine: endPosition.row + (endPosition.column ? 1 : 0) };
}

function field(node: Node, ...names: string[]): Node | undefined {
  for (const name of names) {
    const child = node.childForFieldName(name);
    if (child) return child;
  }
  return undefined;
}
