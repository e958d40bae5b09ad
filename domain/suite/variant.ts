import { z } from 'zod';
import { agentSpec } from '../agents/agents.js';
import { fromKinds, kindFields } from '../kinds.js';
import { retriever } from '../search/retriever.js';
import { budget } from './budget.js';
import { contentHash, duration, id, path } from './fields.js';

export const writtenVariant = fromKinds(() =>
  z.strictObject({
    id,
    agent: agentSpec().default('loop'),
    model: z.string().optional().describe("A name from the suite's models"),
    models: z
      .union([z.array(z.string()).min(1), z.record(z.string().min(1), z.string())])
      .optional()
      .describe(
        "For a program that uses several: names from the suite's models, or a mapping to them from the names that it asks for",
      ),
    search: retriever.optional().describe('Your own retriever, to stand behind search_code'),
    budget: budget.optional().describe("Overrides the suite's budget, key by key"),
    prompts: z
      .strictObject({ system: path.optional(), task: path.optional() })
      .optional()
      .describe('Text files that replace the built-in prompts. In the task, {{task}} stands for the case'),
    instructions: z.string().optional().describe('Added to the system prompt'),
    skills: z.array(path).optional().describe('Text files added to the prompt'),
    protocol: z
      .enum(['tools', 'text'])
      .optional()
      .describe('text: the loop asks for <command> and <final> blocks, for models with no tool calling'),
    commandTimeout: duration
      .optional()
      .describe('The limit on one call of the shell or a file tool. 2m by default'),
    ...kindFields('variantFields'),
  }),
);

export const storedVariant = fromKinds(() =>
  writtenVariant().extend({
    /** Every file that the variant names, from its path as written to its content in the store. */
    files: z.record(z.string(), contentHash).default({}),
  }),
);

export type Variant = z.infer<ReturnType<typeof storedVariant>>;

export function commandTimeoutOf({ commandTimeout = '2m' }: Pick<Variant, 'commandTimeout'>): string {
  return commandTimeout;
}
