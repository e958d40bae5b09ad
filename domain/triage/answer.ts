import { z } from 'zod';
import { nameAmong, type Verdict, verdict, writtenVerdict } from './verdict.js';

const citation = z.object({ source: z.string(), quote: z.string() });

const requiredShape = z.object({
  verdict: writtenVerdict,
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
}

export function writeAnswer(verdict: Verdict, summary: string, evidence: Citation[]): string {
  return JSON.stringify({ verdict, summary, evidence }, null, 2);
}

export function readAnswer(text: string): Answer {
  const whole = requiredShape.safeParse(jsonOf(unfenced(text.trim())));
  if (whole.success) {
    const { verdict, summary, evidence } = whole.data;
    return { verdict, wellFormed: true, summary, citations: withQuotes(evidence) };
  }
  const embedded = salvageable.safeParse(embeddedJson(text)).data;
  return {
    verdict: embedded ? nameAmong(verdict.options, embedded.verdict) : verdictInProse(text),
    wellFormed: false,
    summary: embedded?.summary ?? text.trim(),
    citations: withQuotes(embedded?.evidence ?? []),
  };
}

/** The object that some text holds between its outermost braces, if they hold one. */
export function embeddedJson(text: string): unknown {
  return jsonOf(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
}

const looseCitation = z
  .union([
    citation.extend({ source: z.string().catch('') }),
    z.string().transform((quote) => ({ source: '', quote })),
  ])
  .catch({ source: '', quote: '' });

const salvageable = z.object({
  verdict: z.string(),
  summary: z.string().catch(''),
  evidence: z.array(looseCitation).catch([]),
});

function withQuotes(citations: Citation[]): Citation[] {
  return citations.filter(({ quote }) => quote.trim() !== '');
}

function unfenced(text: string): string {
  return /^```(?:json)?(.*)```$/is.exec(text)?.[1] ?? text;
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const anyVerdict = '(user[ _-]{0,3}error|code[ _-]{0,3}bug|unknown)(?![a-z])';
const declared = new RegExp(`verdict\\W{0,8}(?:is\\W{1,4})?${anyVerdict}(?! ?(?:\\||/|or ))`, 'gi');
const mentioned = new RegExp(`(?<!(?:\\bnot|\\bno|n't|\\bthan) (?:an? )?\\W?)(?<![a-z])${anyVerdict}`, 'gi');

/** The last verdict that the text declares; failing that, the only one that it mentions and does not deny. */
function verdictInProse(text: string): Verdict | undefined {
  const found = (pattern: RegExp) =>
    [...text.matchAll(pattern)].map(([, name = '']) => nameAmong(verdict.options, name));
  const mentions = new Set(found(mentioned));
  return found(declared).at(-1) ?? (mentions.size === 1 ? [...mentions][0] : undefined);
}
