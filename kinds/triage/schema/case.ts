import { z } from 'zod';
import { caseFields, id, labels } from '../../../domain/suite/fields.js';
import { moment } from './moment.js';
import { sourceName } from './sources.js';
import { builtInVerdicts, verdict } from './verdict.js';

const words = z.string().trim().min(1);
const literal = z.union([words, z.number()]).pipe(z.coerce.string<string | number>());

/** One thing that a good triage surfaces. With `contains` or `matches` code decides; otherwise the judge. */
export const expectedEvidence = z
  .strictObject({
    text: words.describe('The evidence, in words'),
    source: sourceName.optional().describe('Where it must come from'),
    table: words.optional().describe('The table or view that the query must have read'),
    contains: z
      .union([literal, z.array(literal).min(1)])
      .optional()
      .describe('Text that one quote must hold, all of it, in any letter case'),
    matches: words.optional().describe('An RE2 pattern that the quote must match'),
    query: literal
      .optional()
      .describe('The SQL or the search that shows it, for validate and the reference agent'),
    optional: z.boolean().optional().describe('An attempt passes without it'),
  })
  .refine((item) => item.source || !item.query, {
    path: ['source'],
    error: `a query needs its source: ${sourceName.options.join(', ')}`,
  })
  .refine((item) => !item.table || (item.source ?? 'database') === 'database', {
    path: ['table'],
    error: 'only evidence from the database has a table',
  });

export type ExpectedEvidence = z.infer<typeof expectedEvidence>;

/**
 * YAML reads the text `order status: blocked` as a mapping. It is turned back into text unless its key is one of
 * ours.
 */
const wordsWithColon = z
  .record(
    z.string().refine((key) => !Object.hasOwn(expectedEvidence.shape, key)),
    literal,
  )
  .transform((pairs) =>
    Object.entries(pairs)
      .map((pair) => pair.join(': '))
      .join(', '),
  )
  .pipe(words);

const writtenEvidence = z.union([literal, expectedEvidence, wordsWithColon]);

export const writtenCard = z.strictObject({
  id,
  report: z
    .string({ error: 'a card needs a report: what the person wrote' })
    .trim()
    .min(1, 'a card needs a report: what the person wrote'),
  expected_verdict: verdict.meta({ examples: [...builtInVerdicts] }),
  expected_evidence: z.union([words, z.array(writtenEvidence)]).nullish(),
  resolution: literal.nullish().describe('The thread where it was resolved. Never shown to the agent'),
  notes: z.string().trim().nullish(),
  reported_at: moment.nullish().describe('Logs, tickets and threads later than this are hidden'),
  author: words.nullish().describe('The person or model that wrote the card'),
  labels: labels.optional(),
});

export const triageCase = z.object({
  kind: z.literal('triage'),
  ...caseFields,
  report: z.string(),
  verdict,
  evidence: z.array(expectedEvidence),
  resolution: z.string().optional(),
  notes: z.string().optional(),
  reportedAt: z.string().optional(),
  author: z.string().optional(),
});

export type WrittenCard = z.infer<typeof writtenCard>;
export type TriageCase = z.infer<typeof triageCase>;

export function cardOf(written: WrittenCard): TriageCase {
  const evidence = [written.expected_evidence ?? []].flat();
  return {
    kind: 'triage',
    id: written.id,
    labels: written.labels ?? {},
    report: written.report,
    verdict: written.expected_verdict,
    evidence: evidence.map((item) => (typeof item === 'string' ? { text: item } : item)),
    resolution: written.resolution ?? undefined,
    notes: written.notes ?? undefined,
    reportedAt: written.reported_at ?? undefined,
    author: written.author ?? undefined,
  };
}

export function hasMatcher(item: ExpectedEvidence): boolean {
  return item.contains !== undefined || item.matches !== undefined;
}
