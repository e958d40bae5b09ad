import { z } from 'zod';

const share = z.number().min(0).max(1);
const increase = z.number().min(0).optional();

export const gateRules = z.strictObject({
  margin: share.default(0.05).describe('The drop in pass rate that is tolerated'),
  maxErrors: share
    .default(0.1)
    .describe("The share of either side's attempts, and of the baseline's cases, that may have no score"),
  maxCostIncrease: increase.describe('How much dearer an attempt may be: 0.2 is a fifth more'),
  maxTimeIncrease: increase.describe('Likewise, how much slower'),
});

/** A score's margin is in its own units, so it may be over 1. */
export const scoreGateRules = gateRules.extend({
  margin: z
    .number()
    .min(0)
    .default(0.05)
    .describe('The drop in pass rate, or in the score, that is tolerated'),
});

export const verdict = z.enum(['pass', 'regression', 'inconclusive']);

const nextStep = z.object({
  text: z.string(),
  attemptsPerCase: z.int().optional(),
  moreAttempts: z.int().optional(),
  usd: z.number().nullable().optional().describe('Null where a price is unknown'),
  commands: z.array(z.string()),
});

export const gate = z.object({
  verdict,
  reason: z.string(),
  nextStep: nextStep.optional().describe('What would settle an inconclusive gate'),
  ...scoreGateRules.shape,
});

export type NextStep = z.infer<typeof nextStep>;
export type Gate = z.infer<typeof gate>;
export type GateRules = z.infer<typeof gateRules>;

export function worstVerdict(verdicts: readonly (string | undefined)[]): z.infer<typeof verdict> | undefined {
  return (['regression', 'inconclusive', 'pass'] as const).find((each) => verdicts.includes(each));
}
