import { z } from 'zod';
import { jsonOf } from '../../../domain/json.js';
import { nameAmong } from '../../../domain/suite/suggest.js';
import { type Verdict, verdict, writtenVerdict } from '../schema/verdict.js';
import { embeddedJson } from './embedded-json.js';
import { quotationsIn, verdictInProse } from './prose.js';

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
  /** What an ill-formed answer with no citations quotes. It may be quoting the report, so only the real ones count. */
  quotations: Citation[];
}

export function writeAnswer(verdict: Verdict, summary: string, evidence: Citation[]): string {
  return JSON.stringify({ verdict, summary, evidence }, null, 2);
}

export function readAnswer(text: string): Answer {
  const whole = requiredShape.safeParse(jsonOf(unfenced(text.trim())));
  if (whole.success) {
    const { verdict, summary, evidence } = whole.data;
    return { verdict, wellFormed: true, summary, citations: withQuotes(evidence), quotations: [] };
  }
  const embedded = salvageable.safeParse(embeddedJson(text, 'verdict')).data;
  const citations = withQuotes(embedded?.evidence ?? []);
  return {
    verdict: embedded ? nameAmong(verdict.options, embedded.verdict) : verdictInProse(text),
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
