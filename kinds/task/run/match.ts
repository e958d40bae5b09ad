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

/** The first line of what follows the last "Answer:", "the answer is", \boxed{ or <answer>. */
function markedAnswer(answer: string): string | undefined {
  const text = answer.replace(/[*`]/g, '');
  const mark = [...text.matchAll(/\banswer ?(?::|is\b:?)|\\boxed\{|<answer>/gi)].at(-1);
  return mark && /^\s*(.*)/.exec(text.slice(mark.index + mark[0].length).replace(/<\/answer>.*/is, ''))?.[1];
}

/** A minus after a digit or a letter is a dash or a subtraction. Digits that end a word, as in CO2, are no number. */
const numberInText =
  /(?:(?<![\w)])-\p{Sc}?|(?<![\p{L}\d.^_]))(?:\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?(?:\/\d+)?/giu;

function numbersIn(text: string): string[] {
  const plain = text
    .replaceAll('−', '-')
    .replaceAll('{,}', ',')
    .replace(/\\[dt]?frac\{(\d+)\}\{(\d+)\}/g, '$1/$2');
  return plain.match(numberInText) ?? [];
}

function matchNumber(expected: number, tolerance: number, answer: string): Verdict {
  // In "Answer: 6 x 7 = 42" the result follows the last equals sign.
  const marked = markedAnswer(answer)
    ?.split(/\.\s|\(/)[0]
    ?.split('=')
    .at(-1);
  if (/\d or -?\d/.test(marked ?? '')) return { holds: false, detail: 'the answer gives several numbers' };
  const written = numbersIn(marked ?? '')[0] ?? numbersIn(answer).at(-1);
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
  const lines = answer.replace(/[*`]/g, '').trim().split('\n');
  const [marked, first = '', last = ''] = [markedAnswer(answer), lines[0], lines.at(-1)].map((text) =>
    text?.trim().slice(0, 1000),
  );
  const bare = (text: string): string =>
    text
      .normalize()
      .replace(/^[\s"'“‘([]+|[\s"'”’)\]}$.!]+$/g, '')
      .toLowerCase();
  if (!/^[a-z]$/.test(bare(expected))) {
    const label = marked ?? (lines.length === 1 || first.includes(' ') ? last : '');
    return { holds: bare(label) === bare(expected), detail: `read "${oneLine(label, 60)}"` };
  }
  const [letter, other] = new Set([letterIn(first), letterIn(last)].filter(Boolean));
  const picked = letterIn(marked ?? '') ?? (other ? undefined : letter);
  if (!picked) return { holds: false, detail: 'the answer picks no single letter' };
  return { holds: picked.toLowerCase() === bare(expected), detail: `read ${picked}` };
}

/** "B", "(b)", "B. Lima" and "B because..." pick B. "A city", "I think" and "A or B" pick nothing. */
function letterIn(text: string): string | undefined {
  const start = text.replace(/^(?:(?:option|choice) |\\text\{)/i, '');
  if (/^\(?[A-Z]\)?(?:,| or| and|\/) ?\(?[A-Z]\b/.test(start)) return undefined;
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
