import { z } from 'zod';
import { embeddedJson, jsonOf } from '../../../domain/json.js';
import { nameAmong } from '../../../domain/suite/suggest.js';
import { builtInVerdicts, type Verdict, writtenVerdict } from '../schema/verdict.js';

const notAChoice = '(?![a-z])(?!\\W{0,2}(?:\\||/|or ))';
/** "Unknown option" and "for some unknown reason" give no verdict. */
const bareUnknown = 'unknown(?! +(?!(?:as|at|because|due|for|given|since|until)\\b)[a-z])';

const denial =
  /(?:\b(?:no|not|cannot|neither|than|unlikely)|n['’]t)\b.*?(?=[.,;:!?—]|\b(?:but|so|and)\b|$)/gim;

const citation = z.object({ source: z.string(), quote: z.string() });

const requiredShape = z.object({
  summary: z.string(),
  evidence: z.array(citation).default([]),
});

export type Citation = z.infer<typeof citation>;

/** What can be made of an agent's last words. */
export interface Answer {
  verdict: Verdict | undefined;
  /** Whether it was the required JSON and nothing else, a code fence aside. */
  wellFormed: boolean;
  summary: string;
  citations: Citation[];
  /** What an ill-formed answer with no citations quotes. It may be quoting the report, so only the real ones count. */
  quotations: Citation[];
}

export function writeAnswer(verdict: Verdict, summary: string, evidence: Citation[]): string {
  return JSON.stringify({ verdict, summary, evidence }, null, 2);
}

export function readAnswer(text: string, verdicts: readonly Verdict[] = builtInVerdicts): Answer {
  const whole = requiredShape
    .extend({ verdict: writtenVerdict(verdicts) })
    .safeParse(jsonOf(unfenced(text.trim())));
  if (whole.success) {
    const { verdict, summary, evidence } = whole.data;
    return { verdict, wellFormed: true, summary, citations: withQuotes(evidence), quotations: [] };
  }
  const embedded = salvageable.safeParse(embeddedJson(text, 'verdict')).data;
  const citations = withQuotes(embedded?.evidence ?? []);
  return {
    verdict: embedded ? nameAmong(verdicts, embedded.verdict) : verdictInProse(text, verdicts),
    wellFormed: false,
    summary: embedded?.summary ?? text.trim(),
    citations,
    quotations: citations.length > 0 ? [] : quotationsIn(text).map((quote) => ({ source: '', quote })),
  };
}

const looseCitation = z
  .union([
    citation.extend({ source: z.string().catch('') }),
    z.string().transform((quote) => ({ source: '', quote })),
  ])
  .catch({ source: '', quote: '' });

const salvageable = z.object({
  verdict: z.string().catch(''),
  summary: z.string().catch(''),
  evidence: z.array(looseCitation).catch([]),
});

function withQuotes(citations: Citation[]): Citation[] {
  return citations.filter(({ quote }) => quote.trim() !== '');
}

function unfenced(text: string): string {
  return /^(```+|~~~+) ?\w*(.*)\1$/s.exec(text)?.[2] ?? text;
}

/** The last verdict that the text declares, else the one that it opens with, else the only one that it does not deny. */
function verdictInProse(text: string, verdicts: readonly Verdict[]): Verdict | undefined {
  // The longest first, so that bug_in_vendor is not read as bug.
  const definite = verdicts
    .filter((name) => name !== 'unknown')
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replaceAll('_', '[ _-]{0,3}'))
    .join('|');
  const declared = new RegExp(`verdict[\\W_]{0,8}(?:is[\\W_]{1,4})?(${definite}|unknown)${notAChoice}`, 'gi');
  const heading = new RegExp(`^[\\W_]{0,8}(${definite}|unknown)[*_\`]{0,3} ?[\\r\\n:.—]`, 'gi');
  const mentioned = new RegExp(`(?<![a-z])(${definite}|${bareUnknown})(?![a-z])`, 'gi');
  const found = (pattern: RegExp, within = text) =>
    [...within.matchAll(pattern)].map(([, name = '']) => nameAmong(verdicts, name));
  const [only, other] = new Set(found(mentioned, text.replace(denial, '.')));
  return found(declared).at(-1) ?? found(heading)[0] ?? (other ? undefined : only);
}

/** Passages in quotation marks, backticks, fences or a block quote. A lone word is a name, not a quotation. */
function quotationsIn(text: string): string[] {
  const marked = /```\w*\n([^`]+)```|`([^`\n]+)`|"([^"\n]+)"|“([^”\n]{1,2000})”|^> ?(.+)/gm;
  return [...text.matchAll(marked)]
    .map((match) => match.slice(1).join('').trim())
    .filter((quote) => /[\s=]/.test(quote));
}
