/** For a file that holds both code and tests, as is usual in Rust: the patch's code under the case's tests. */
import { diffArrays } from 'diff';
import { type Item, itemsOf } from './items.js';

/** A file's text in each of its versions. One that a diff does not touch is the base's. */
export interface Versions {
  path: string;
  base: string;
  patched: string;
  reference: string;
  hidden: string;
}

/** The file's tests alone, to compare two versions by. */
export function testsIn(path: string, text: string): string {
  return itemsOf(path, text)
    .map(({ text, isTest, module }) => (isTest ? text.trim() : module ? testsIn(path, module.body) : ''))
    .join('')
    .replaceAll('\r', '');
}

/** `tests` is the version whose tests count. What the hidden tests change outside any test, such as a doctest, is merged in. */
export function withTestsOf(tests: string, { path, base, patched, reference, hidden }: Versions): string {
  const lines = (text: string) => codeIn(path, text).split(/(?<=\n)/);
  const baseLines = lines(base);
  const editsOf = (text: string) => editsBetween(baseLines, lines(text));
  const inBase = doctestLines(baseLines);
  const onlyDoctests = (text: string) => {
    const inText = doctestLines(lines(text));
    return ({ from, removed, to, added }: Edit) =>
      [...inBase.slice(from, from + removed), ...inText.slice(to, to + added.length)].every(Boolean);
  };
  // A fix may have to change a doctest, but only if the reference does.
  const isFree = editsOf(reference).some(onlyDoctests(reference));
  const weakens = onlyDoctests(patched);
  const own = editsOf(patched).filter((edit) => isFree || !weakens(edit));
  return graft(path, applyBoth(baseLines, own, editsOf(hidden)), tests);
}

function codeIn(path: string, text: string): string {
  const code = ({ text, module }: Item) =>
    module ? module.open + codeIn(path, module.body) + module.close : text;
  return itemsOf(path, text)
    .map((item) => (item.isTest ? '' : code(item)))
    .join('');
}

/** Puts each test of `tests` before the item of the code that follows it there, or else at the end. */
function graft(path: string, code: string, tests: string): string {
  const items = itemsOf(path, code);
  const heads = new Set(items.map(({ head }) => head));
  const before = new Map<string, string>();
  const bodies = new Map<string, string>();
  let waiting = '';
  for (const { text, head, isTest, module } of itemsOf(path, tests)) {
    if (isTest) waiting += text.endsWith('\n') ? text : `${text}\n`;
    else if (module) bodies.set(head, module.body);
    if (isTest || head === '' || !heads.delete(head)) continue;
    before.set(head, waiting);
    waiting = '';
  }
  const grafted = items.map(({ text, head, module }) => {
    const [first = '', body] = [before.get(head), bodies.get(head)];
    before.delete(head);
    return first + (module && body ? module.open + graft(path, module.body, body) + module.close : text);
  });
  const whole = grafted.join('');
  return whole + (waiting && !whole.endsWith('\n') ? '\n' : '') + waiting;
}

/** Replaces `removed` lines of the base, starting at `from`, by those that start at `to` in the other version. */
interface Edit {
  from: number;
  removed: number;
  to: number;
  added: string[];
}

/** Past this many changed lines a file counts as rewritten, since comparing takes quadratic time. */
const mostEdits = 3000;

function editsBetween(base: string[], other: string[]): Edit[] {
  const plain = (lines: string[]) => lines.map((line) => line.trimEnd());
  const parts = diffArrays(plain(base), plain(other), { maxEditLength: mostEdits });
  if (!parts) return [{ from: 0, removed: base.length, to: 0, added: other }];
  const edits: Edit[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of parts) {
    const last = edits.at(-1);
    const isOpen = last && last.from + last.removed === from;
    const edit = isOpen ? last : { from, removed: 0, to, added: [] };
    if ((added || removed) && !isOpen) edits.push(edit);
    if (removed) edit.removed += count;
    if (added) edit.added = edit.added.concat(other.slice(to, to + count));
    if (!added) from += count;
    if (!removed) to += count;
  }
  return edits;
}

/** A line goes if either side removes it, and both sides' new lines come in, so no conflict loses the fix or a test. */
function applyBoth(base: string[], own: Edit[], hidden: Edit[]): string {
  const kept = [...base, ''];
  const inserted = new Map<number, string>();
  for (const { from, removed, added } of [...hidden, ...own]) {
    kept.fill('', from, from + removed);
    const [known = '', text] = [inserted.get(from), added.join('')];
    // A reference that was made from a whole commit holds the hidden tests' changes too.
    inserted.set(from, text.includes(known) ? text : known + text);
  }
  return kept.map((line, at) => (inserted.get(at) ?? '') + line).join('');
}

/** For each line, whether it belongs to an example in a Python docstring or a Rust doc comment. */
function doctestLines(lines: string[]): boolean[] {
  let isPython = false;
  let isRust = false;
  return lines.map((line) => {
    const isFence = /^\s*\/\/[/!]\s*```/.test(line);
    isPython = /^\s*>>>/.test(line) || (isPython && !/^\s*$|"""|'''/.test(line));
    isRust = /^\s*\/\/[/!]/.test(line) && isRust !== isFence;
    return isPython || isRust || isFence;
  });
}
