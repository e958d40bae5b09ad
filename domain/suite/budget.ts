import { z } from 'zod';
import { duration } from './fields.js';

export const budget = z
  .strictObject({
    time: duration.describe("The agent's own time. Waiting on a provider's rate limit does not count"),
    modelCalls: z.int().positive(),
    toolCalls: z.int().nonnegative(),
    tokens: z.int().positive().describe('Input and output, summed over all calls'),
    usd: z.number().positive(),
  })
  .partial();

export type Budget = z.infer<typeof budget>;
export type BudgetName = keyof Budget;

export const defaultBudget = { time: '10m', modelCalls: 100 } satisfies Budget;
