/** What can be read of an answer that is not the JSON asked for. */
import { nameAmong } from '../../../domain/suite/suggest.js';
import { type Verdict, verdict } from '../schema/verdict.js';

const definite = 'user[ _-]{0,3}error|code[ _-]{0,3}bug';
const notAChoice = '(?![a-z])(?!\\W{0,2}(?:\\||/|or ))';
/** "Unknown option" and "for some unknown reason" give no verdict. */
const bareUnknown = 'unknown(?! +(?!(?:as|at|because|due|for|given|since|until)\\b)[a-z])';

const declared = new RegExp(`verdict[\\W_]{0,8}(?:is[\\W_]{1,4})?(${definite}|unknown)${notAChoice}`, 'gi');
const heading = new RegExp(`^[\\W_]{0,8}(${definite}|unknown)[*_\`]{0,3} ?[\\r\\n:.—]`, 'gi');
const mentioned = new RegExp(`(?<![a-z])(${definite}|${bareUnknown})(?![a-z])`, 'gi');
const denial =
  /(?:\b(?:no|not|cannot|neither|than|unlikely)|n['’]t)\b.*?(?=[.,;:!?—]|\b(?:but|so|and)\b|$)/gim;

/** The last verdict that the text declares, else the one that it opens with, else the only one that it does not deny. */
export function verdictInProse(text: string): Verdict | undefined {
  const found = (pattern: RegExp, within = text) =>
    [...within.matchAll(pattern)].map(([, name = '']) => nameAmong(verdict.options, name));
  const [only, other] = new Set(found(mentioned, text.replace(denial, '.')));
  return found(declared).at(-1) ?? found(heading)[0] ?? (other ? undefined : only);
}

/** Passages in quotation marks, backticks, fences or a block quote. A lone word is a name, not a quotation. */
export function quotationsIn(text: string): string[] {
  const marked = /```\w*\n([^`]+)```|`([^`\n]+)`|"([^"\n]+)"|“([^”\n]{1,2000})”|^> ?(.+)/gm;
  return [...text.matchAll(marked)]
    .map((match) => match.slice(1).join('').trim())
    .filter((quote) => /[\s=]/.test(quote));
}
