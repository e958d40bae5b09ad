import { z } from 'zod';
import type { AttemptResult } from '../runs/result.js';
import { sum } from '../statistics/descriptive.js';
import { addUsage, noUsage, type Usage, usage } from '../trace/usage.js';

const bill = usage.extend({
  knownUsd: z.number().describe('Of the attempts whose price is known: the least that was spent'),
});

/** All that was paid for: errors, lost tries and extra attempts too. */
export const spend = z.object({
  agent: bill,
  judge: bill,
  inherited: bill
    .extend({ attempts: z.int() })
    .describe("The part of the agent's bill that earlier runs paid"),
  paid: bill.describe('What this run paid itself, for agents and judges'),
});

export type Bill = z.infer<typeof bill>;
export type Spend = z.infer<typeof spend>;

export function spendOf(results: readonly AttemptResult[]): Spend {
  const inherited = results.filter((result) => result.inheritedFrom !== undefined);
  return {
    agent: billOf(results.map(({ agent }) => agent)),
    judge: billOf(results.map(({ judge }) => judge)),
    inherited: { ...billOf(inherited.map(({ agent }) => agent)), attempts: inherited.length },
    paid: billOf([
      ...results.filter(({ inheritedFrom }) => !inheritedFrom).map(({ agent }) => agent),
      ...results
        .filter(({ inheritedFrom, regraded }) => !inheritedFrom || regraded)
        .map(({ judge }) => judge),
    ]),
  };
}

function billOf(usages: Usage[]): Bill {
  return { ...usages.reduce(addUsage, noUsage), knownUsd: sum(usages.map(({ usd }) => usd ?? 0)) };
}
