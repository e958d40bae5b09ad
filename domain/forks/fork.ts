/** What is stored about a run whose attempts go on from those of another. */
import { z } from 'zod';
import { limits } from '../limits.js';
import { budget } from '../suite/budget.js';

/** Where the attempts of one case and variant begin. */
export const start = z.object({
  case: z.string(),
  variant: z.string(),
  /** The attempt at the same case, in the parent run. */
  from: z.object({ variant: z.string(), attempt: z.int() }),
  /** How many of its model calls are kept, with their tool results. */
  at: z.int().min(0),
  /** Added to the task. */
  hint: z.string().optional(),
  /** A message to the agent, after the kept calls. */
  say: z.string().optional(),
  /** In place of the output of the last kept tool call. */
  toolResult: z.string().optional(),
  /** The variant's prompts may differ from the kept ones, and then replace them. */
  newPrompts: z.boolean().optional(),
  /** The kept replies were written by another model. */
  newModel: z.boolean().optional(),
  doublesBudget: z.boolean().optional(),
});

export const fork = z.object({ starts: z.array(start) });

export type Start = z.infer<typeof start>;

/** The variants of a run that `retrial fork` makes. */
export const arms = { control: 'control', changed: 'changed' } as const;

const text = z.string().max(limits.suiteFileBytes);
const words = text.refine((given) => given.trim() !== '', 'expected some text');

/** The one thing, or the several, in which `changed` differs from `control`. */
export const forkChange = z.object({
  say: words.optional().describe('A message to the agent'),
  model: z.string().optional().describe("PROVIDER/NAME, or a name from the suite's models"),
  systemPrompt: words.optional().describe('Text in place of the system prompt'),
  taskPrompt: words.optional().describe('Text in place of the task, in which {{task}} stands for the case'),
  skills: z.array(words).min(1).max(100).optional().describe('Texts added to the system prompt'),
  budget: budget.optional().describe('Overrides the budget, key by key. The kept calls count toward it'),
  toolResult: text.optional().describe('In place of the output of the last kept tool call'),
});

export const forkRequest = forkChange.extend({
  at: z.int().min(0).describe('How many model calls to keep, with their tool results'),
  // With five a side, Fisher's test can tell four passes from none.
  attempts: z.int().min(1).max(limits.attempts).default(5).describe('Of each variant'),
});

export type ForkChange = z.infer<typeof forkChange>;
export type ForkRequest = z.input<typeof forkRequest>;
