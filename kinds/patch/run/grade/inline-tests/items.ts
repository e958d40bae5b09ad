/** Cuts a source file into its top-level items, and tells the tests among them from the code. */

export interface Item {
  /** With the comments, attributes and blank lines before it. A file is its items joined. */
  text: string;
  /** Its first line of code, by which the same item is known in another version of the file. */
  head: string;
  isTest: boolean;
  /** Of a Rust module that is written in place, and so has items of its own. */
  module?: { open: string; body: string; close: string };
}

export function itemsOf(path: string, text: string): Item[] {
  return path.endsWith('.rs') ? rustItems(text) : indentedItems(text);
}

/** Comments, strings and characters, whose brackets do not count, and then the marks that do. */
const rustToken =
  /\/\/.*|\/\*|(?<!\w)[bc]?r(#*)"[\s\S]*?"\1|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'(?:\\.[^']{0,8}|[^\\'])'|[{}[\]();]/g;
const rustTest =
  /#\[\s*(?:cfg\(\s*(?:all\((?:[^()]*,)?\s*)?test\s*[,)]|(?:\w+::)*(?:test|rstest|test_case)\s*[\](])/;
/** A macro of this name would take the place of the one that the tests call. */
const assertionMacro = /^macro_rules!\s*(?:assert(?:_eq|_ne)?|panic)\b/;

function rustItems(text: string): Item[] {
  const items: Item[] = [];
  const tokens = new RegExp(rustToken);
  let [start, depth, bodyAt, lastAt] = [0, 0, -1, 0];
  // The item so far, without comments, strings or the inside of its braces.
  let outline = '';
  const endItem = (at: number) => {
    const end = at + (/^[ \t;]*(?:\/\/.*)?\r?\n/.exec(text.slice(at, at + 1000))?.[0].length ?? 0);
    const head = outline.replace(/^(?:\s*#\[(?:[^[\]]|\[[^[\]]*\])*\])*\s*/, '').split('\n')[0] ?? '';
    const isTest = rustTest.test(outline) || assertionMacro.test(head);
    const isModule = bodyAt >= 0 && /^(?:pub\b\S*\s+)?mod\s/.test(head);
    const module = isModule
      ? { open: text.slice(start, bodyAt), body: text.slice(bodyAt, at - 1), close: text.slice(at - 1, end) }
      : undefined;
    items.push({ text: text.slice(start, end), head: head.trim(), isTest, module });
    [start, bodyAt, outline, lastAt, tokens.lastIndex] = [end, -1, '', end, end];
  };
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    if (bodyAt < 0) outline += text.slice(lastAt, match.index) + (token.length === 1 ? token : '');
    if (token === '/*') tokens.lastIndex = endOfComment(text, match.index);
    lastAt = tokens.lastIndex;
    if (token === '{' && depth === 0) bodyAt = lastAt;
    if ('{[('.includes(token)) depth++;
    if ('}])'.includes(token)) depth--;
    const endsInnerAttribute = token === ']' && /^\s*#!/.test(outline);
    if (depth === 0 && (token === '}' || token === ';' || endsInnerAttribute)) endItem(lastAt);
  }
  return [...items, { text: text.slice(start), head: '', isTest: false }];
}

/** Rust's block comments nest. */
function endOfComment(text: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return text.length;
}

/** Python's tests and its `main` block, the in-source tests of Vitest and node:test, Zig's and D's. */
const indentedTest =
  /^(?:(?:async )?def test|class (?:Test|\w+\(.*TestCase)|if __name__ *==|if \(import\.meta\.vitest|(?:test|it|describe)(?:\.\w+)?\(|test [{"]|unittest\b)/;
const leadsIn = /^(?:@|#|\/\/|\s*$)/;
const continues = /^(?:[\s)\]}]|(?:else|elif|except|finally|end)\b)/;

/** In other languages, an item starts with a line that is not indented. */
function indentedItems(text: string): Item[] {
  const items: Item[] = [];
  let pending = '';
  let isInString = false;
  for (const line of text.split(/(?<=\n)/)) {
    const last = items.at(-1);
    const isDecorated = /^@/m.test(pending);
    if (!isInString && (leadsIn.test(line) || (isDecorated && continues.test(line)))) {
      pending += line;
      continue;
    }
    if (last && (isInString || continues.test(line))) last.text += pending + line;
    else items.push({ text: pending + line, head: line.trim(), isTest: indentedTest.test(line) });
    pending = '';
    if ((line.match(/"""|'''/g) ?? []).length % 2 === 1) isInString = !isInString;
  }
  return [...items, { text: pending, head: '', isTest: false }];
}
