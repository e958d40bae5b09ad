/** The checks that code can make of an answer. */
import { isDeepStrictEqual } from 'node:util';
import { RE2JS } from 're2js';
import { jsonOf } from '../../../domain/json.js';
import { oneLine } from '../../../domain/report/text.js';
import type { Check } from '../schema/case.js';

export type MatchCheck = Exclude<Check, { type: 'judge' | 'command' }>;

export interface Verdict {
  holds?: boolean;
  /** What was read from the answer, or why the check does not hold. */
  detail?: string;
}

export async function match(check: MatchCheck, answer: string): Promise<Verdict> {
  if (check.type === 'json') return matchJson(check.schema, answer);
  if (check.type === 'number') return matchNumber(check.expected, check.tolerance ?? 0, answer);
  if (check.type === 'choice') return matchChoice(check.expected, answer);
  const plain = (text: string): string => text.normalize().replaceAll('\r\n', '\n').trim();
  if (check.type === 'regex') {
    const pattern = RE2JS.compile(check.expected.normalize(), check.ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    return { holds: pattern.matcher(plain(answer)).find() };
  }
  const folded = (text: string): string => (check.ignoreCase ? plain(text).toLowerCase() : plain(text));
  const [given, expected] = [folded(answer), folded(check.expected)];
  return { holds: check.type === 'equals' ? given === expected : given.includes(expected) };
}

/** Less the marks of Markdown and LaTeX that only say how the text looks. */
function unstyled(text: string): string {
  return text.replace(/\\(?:text(?:bf|rm)?|math(?:bf|rm))\{([^{}]*)\}/g, '$1').replace(/[*`]|\\[()[\]]/g, '');
}

/** The first line of what follows the last "Answer:", "the answer is" or <answer>, or what is in the last \boxed{}. */
function markedAnswer(answer: string): string | undefined {
  const text = unstyled(answer);
  const mark = [...text.matchAll(/\banswer ?(?::|is\b:?)|\\boxed\{|<answer>/gi)].at(-1);
  if (!mark) return undefined;
  const [line = ''] = text
    .slice(mark.index + mark[0].length)
    .trimStart()
    .split(/\n|<\/answer>/i, 1);
  const boxed = mark[0].endsWith('{') ? /^(?:[^{}]|\{[^{}]*\})*(?=\})/.exec(line.slice(0, 1000)) : null;
  return boxed?.[0] ?? line;
}

/**
 * A minus after a digit or a letter is a dash or a subtraction. Digits that end a word, as in CO2, are no number,
 * except in scripts that put no space between words.
 */
const numberInText =
  /(?:(?<![\w)])-\p{Sc}?|(?<![\p{Cased}\d.^_]))(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?(?:\/\d+)?/giu;

/** Text whose first digits are part of a root, a power or a multiple of pi, and so are not its value. */
const expression = /^\D*(?:(?:\\sqrt\{?|√)\d|\d[\d.]* ?(?:\\sqrt|√|\\pi\b|π|\^\{?-?\d))/;

function withPlainNumbers(text: string): string {
  return text
    .replace(/[−–]/g, '-')
    .replace(/\{,\}|,\\!|(?<=\d)(?:\\,|[\u00a0\u2009\u202f])(?=\d{3}\b)/g, ',')
    .replace(/\\[dt]?frac\{(-?\d+)\}\{(\d+)\}/g, '$1/$2')
    .replace(/(?<=\d) ?(?:[×x·]|\\times|\\cdot) ?10\^(?:\{(-?\d+)\}|(-?\d+))/g, 'e$1$2');
}

/** What a marked answer comes to: in "6 x (3 + 4) = 42, since x = 6", the 42. */
function resultIn(marked: string): string {
  const [claim = ''] = withPlainNumbers(marked)
    .replace(/\([^()]*\)/g, ' ')
    .split(/\.\s|[(;]|\b(?:because|since|where|when|which)\b/, 1);
  const result = claim.split('=').at(-1) ?? '';
  return result.split(/≈|\\approx/).find((part) => /\d/.test(part) && !expression.test(part)) ?? result;
}

function matchNumber(expected: number, tolerance: number, answer: string): Verdict {
  const marked = resultIn(markedAnswer(answer) ?? '');
  if (/\d or -?\d/.test(marked)) return { holds: false, detail: 'the answer gives several numbers' };
  if (expression.test(marked)) return { holds: false, detail: 'the answer is an expression, not a number' };
  const written = marked.match(numberInText)?.[0] ?? withPlainNumbers(answer).match(numberInText)?.at(-1);
  if (written === undefined) return { holds: false, detail: 'the answer has no number' };
  const [above = 0, below = 1] = written
    .replace(/[,\p{Sc}]/gu, '')
    .split('/')
    .map(Number);
  // Binary fractions put 1.1 a little more than 0.1 from 1.
  const rounding =
    Number.isInteger(expected) && tolerance === 0 ? 0 : 4 * Number.EPSILON * (Math.abs(expected) + tolerance);
  return {
    holds: Math.abs(above / below - expected) <= tolerance + rounding,
    detail: `read ${oneLine(written, 40)}`,
  };
}

/** Looks at the marked answer or, with none, at the first and last lines. An answer that lists the options picks none. */
function matchChoice(expected: string, answer: string): Verdict {
  const lines = unstyled(answer).trim().split('\n');
  const [marked, first = '', last = ''] = [markedAnswer(answer), lines[0], lines.at(-1)].map((text) =>
    text?.trim().slice(0, 1000),
  );
  const bare = (text: string): string =>
    text
      .normalize()
      .replace(/^[\s"'“‘([$]+|[\s"'”’)\]}$.!]+$/g, '')
      .toLowerCase();
  if (!/^[a-z]$/.test(bare(expected))) {
    const isList = lines.length > 1 && lines.every((line) => !/\S[ :]/.test(line.trim()));
    const label = marked ?? (isList ? '' : last);
    return { holds: bare(label) === bare(expected), detail: `read "${oneLine(label, 60)}"` };
  }
  const [letter, other] = new Set([letterIn(first), letterIn(last)].filter(Boolean));
  const picked = letterIn(marked ?? '') ?? (other ? undefined : letter);
  if (!picked) return { holds: false, detail: 'the answer picks no single letter' };
  return { holds: picked.toLowerCase() === bare(expected), detail: `read ${picked}` };
}

/** "B", "(b)", "B. Lima" and "B because..." pick B. "A city", "I think" and "A or B" pick nothing. */
function letterIn(text: string): string | undefined {
  const start = text.replaceAll('$', '').replace(/^(?:option|choice) /i, '');
  const several =
    /^\(?[A-Za-z]\)?(?:,? or|,? and|,|\/) ?\(?(?![Ia] (?!or\b|and\b)[a-z]|I['’]|[a-z]\.[a-z])[A-Za-z]\b/;
  if (several.test(start)) return undefined;
  const [, alone, beforeWords] =
    /^[(["']?([A-Za-z])(?:[)\]"}:,]|\.(?!\w)|$| [-–—(])|^([B-HJ-Z]|A(?= (?:because|since|as)\b)) /.exec(
      start,
    ) ?? [];
  return alone ?? beforeWords;
}

async function matchJson(schema: Record<string, unknown>, answer: string): Promise<Verdict> {
  const fenced = answer
    .split('```')
    .filter((_, at) => at % 2 === 1)
    .at(-1);
  const whole = jsonOf(answer);
  const value = whole === undefined && fenced ? jsonOf(fenced.replace(/^json\b/i, '')) : whole;
  if (value === undefined)
    return { holds: false, detail: 'the answer is not JSON, and has none in a code block' };
  // A value that a row gives needs no schema compiled for it.
  if (Object.keys(schema).join() === 'const') return { holds: isDeepStrictEqual(value, schema.const) };
  const fits = (await import('../schema/json-check.js')).compileSchema(schema);
  const [misfit] = fits(value) ? [] : (fits.errors ?? []);
  return { holds: !misfit, detail: misfit && oneLine(`${misfit.instancePath} ${misfit.message}`, 200) };
}
