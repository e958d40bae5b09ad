import { z } from 'zod';
import { path } from '../../../domain/suite/fields.js';
import { sources } from './sources.js';
import { ownVerdicts } from './verdict.js';

/** The least gain in pass rate that pays for building retrieval, unless the suite names its own. */
export const defaultWorthwhile = 0.1;

const threads = z.strictObject({
  path: path.describe('An unzipped Slack export, or a JSONL file with a thread on each line'),
  nearest: z.int().min(1).max(20).default(3).describe('How many threads are retrieved for a card'),
  worthwhile: z
    .number()
    .gt(0)
    .lt(1)
    .default(defaultWorthwhile)
    .describe('The least gain in pass rate that would pay for building retrieval: 0.1 is ten points'),
});

export const triageSuiteFields = {
  sources: sources.optional().describe('What a triage agent may read'),
  verdicts: ownVerdicts.optional(),
  threads: threads.optional().describe('Past threads, to mine cards from and to weigh retrieval'),
};

const promptOptions = z.strictObject({
  giveUp: z.boolean().default(true).describe('Tells the agent to answer unknown on thin evidence'),
  citations: z.boolean().default(true).describe('Tells the agent to back each claim with an exact quote'),
  tableHints: z.boolean().default(true).describe("Shows the agent the database's hints"),
  precedents: z.boolean().default(false).describe('Shows the agent the nearest past threads'),
});

export const triageVariantFields = {
  triage: promptOptions.optional().describe("What a triage agent's prompt holds"),
};

export type PromptOptions = z.infer<typeof promptOptions>;

export function promptOptionsOf(variant: { triage?: PromptOptions }): PromptOptions {
  return variant.triage ?? promptOptions.parse({});
}
