import { z } from 'zod';
import { type LedgerEntry, paidParts } from '../runs/ledger.js';
import { addUsage, knownUsdOf, noUsage, type Usage, usage } from '../trace/usage.js';

export const bill = usage.extend({
  knownUsd: z.number().describe('Of the calls whose price is known: the least that was spent'),
});

/** All that was paid for: errors, lost tries, unfinished and extra attempts too. */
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

export function spendOf(entries: readonly LedgerEntry[]): Spend {
  const inherited = entries.filter((entry) => entry.inheritedFrom !== undefined);
  return {
    agent: billOf(entries.map(({ agent }) => agent)),
    judge: billOf(entries.map(({ judge }) => judge)),
    inherited: { ...billOf(inherited.map(({ agent }) => agent)), attempts: inherited.length },
    paid: billOf(entries.flatMap(paidParts)),
  };
}

export function billOf(usages: Usage[]): Bill {
  const total = usages.reduce(addUsage, noUsage);
  return { ...total, knownUsd: knownUsdOf(total) };
}
