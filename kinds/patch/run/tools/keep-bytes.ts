/** An agent is shown a file as UTF-8 with no CRs. What it writes back must not lose the bytes that it never saw. */
import { diffArrays } from 'diff';

/** Past this many changed lines, the rest are matched by their text alone, since comparing takes quadratic time. */
const mostEdits = 2000;

/** Lines here are strings of one character a byte. */
const decode = (bytes: string) => Buffer.from(bytes, 'latin1').toString();
const encode = (text: string) => Buffer.from(text).toString('latin1');
const linesIn = (text: string) => (text === '' ? [] : text.split(/(?<=\n)/));
const withoutEnding = (line: string) => line.replace(/\r?\n$/, '');
const mark = /^\uFEFF/;

/** A file as `read_file` shows it. */
export function asShown(file: Buffer): string {
  return file.toString().replaceAll('\r\n', '\n');
}

/**
 * `text` as bytes. A line that it shares with `file` is written as the file has it, and a new line ends as
 * its neighbour does. Text that has CRs of its own is taken to mean its line endings.
 */
export function keepingBytes(file: Buffer, text: string, hasOwnEndings = text.includes('\r\n')): Buffer {
  const original = file.toString('latin1');
  const hasMark = original.startsWith('\xEF\xBB\xBF');
  if (text === '' || !(hasMark || /\r\n|\uFFFD/.test(file.toString()))) return Buffer.from(text);

  const before = linesIn(original.slice(hasMark ? 3 : 0));
  const after = linesIn(hasMark ? text.replace(mark, '') : text);
  const shown = before.map((line) => decode(withoutEnding(line)));
  const origins = originsOf(shown, after.map(withoutEnding));
  const words = undecodableWords(original);
  let usual = /\r?\n/.exec(original)?.[0] ?? '\n';
  const lines = after.map((line, at) => {
    const origin = origins[at] ?? -1;
    // A changed line ends as the one that it replaces, which follows the last line that was kept.
    const model = before[origin >= 0 ? origin : (origins[at - 1] ?? -1) + 1] ?? '';
    if (origin >= 0 || origins[at - 1] !== -1) usual = /\r?\n$/.exec(model)?.[0] ?? usual;
    const own = /\r?\n$/.exec(line)?.[0] ?? '';
    const body = origin >= 0 ? withoutEnding(model) : withWords(withoutEnding(line), words);
    return body + (own && !hasOwnEndings ? usual : own);
  });
  return Buffer.from((hasMark ? '\xEF\xBB\xBF' : '') + lines.join(''), 'latin1');
}

/** For each line of `after`, its place in `before`, or -1 for a new one. */
function originsOf(before: string[], after: string[]): number[] {
  const parts = diffArrays(before, after, { maxEditLength: mostEdits });
  if (!parts) {
    const places = new Map(before.map((line, at) => [line, at]));
    return after.map((line) => places.get(line) ?? -1);
  }
  let at = 0;
  return parts.flatMap(({ added, removed, value }) => {
    const origins = value.map(() => (added ? -1 : at++));
    return removed ? [] : origins;
  });
}

const word = /[\w\x80-\uFFFF]+/g;

/** The bytes of each word that is not UTF-8, by how it is shown, so that a changed line can keep them too. */
function undecodableWords(original: string): Map<string, string> {
  const words = (original.match(word) ?? []).filter((bytes) => /[\x80-\xFF]/.test(bytes));
  return new Map(words.map((bytes) => [decode(bytes), bytes]));
}

function withWords(line: string, words: Map<string, string>): string {
  return line.replace(word, (shown) => (shown.includes('\uFFFD') && words.get(shown)) || encode(shown));
}
