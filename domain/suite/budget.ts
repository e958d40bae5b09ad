import { z } from 'zod';
import { duration, longestTimerMs, toMs } from './fields.js';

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

interface Budgeted {
  suite: { budget: Budget };
  variant: { budget?: Budget };
  start?: { doublesBudget?: boolean };
}

/** The budget in force, given the limits that the case itself sets. */
export function budgetOf(
  ofCase: Budget | undefined,
  { suite, variant, start }: Budgeted,
): Budget & { time: string } {
  const { time, ...amounts } = { ...defaultBudget, ...ofCase, ...suite.budget, ...variant.budget };
  if (!start?.doublesBudget) return { time, ...amounts };
  const doubled = Object.entries(amounts).map(([name, amount]) => [name, amount * 2]);
  return { time: `${Math.min(toMs(time) * 2, longestTimerMs) / 1000}s`, ...Object.fromEntries(doubled) };
}
