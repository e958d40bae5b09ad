import { z } from 'zod';
import { cliName, outsideAgents } from '../agents/outside.js';
import { kindAgents, kindVariantFields } from '../kinds.js';
import { budget } from './budget.js';
import { contentHash, duration, id, path } from './fields.js';

const agentSpec = z.union([z.enum(['loop', 'reference', 'noop']), ...outsideAgents, ...kindAgents]);

export const writtenVariant = z.strictObject({
  id,
  agent: agentSpec.default('loop'),
  model: z.string().optional().describe("A name from the suite's models"),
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
  ...kindVariantFields,
});

export const variant = writtenVariant.extend({
  /** Every file that the variant names, from its path as written to its content in the store. */
  files: z.record(z.string(), contentHash).default({}),
});

export type AgentSpec = z.infer<typeof agentSpec>;
export type Variant = z.infer<typeof variant>;

/** An agent is named by its word or, once parsed, by the first key of its schema. */
export function agentName(spec: AgentSpec): string {
  return typeof spec === 'string' ? spec : (Object.keys(spec)[0] ?? '');
}

export function commandTimeoutOf({ commandTimeout = '2m' }: Pick<Variant, 'commandTimeout'>): string {
  return commandTimeout;
}

export function needsModel({ agent }: Pick<Variant, 'agent'>): boolean {
  return agent === 'loop' || cliName.safeParse(agentName(agent)).success;
}
