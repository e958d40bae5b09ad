import { z } from 'zod';
import { agentOf } from '../agents/agents.js';
import type { AttemptResult } from '../runs/result.js';
import { mean } from '../statistics/descriptive.js';
import type { Variant } from '../suite/variant.js';
import type { Usage } from '../trace/usage.js';

const average = z.number().nullable();

/** What the agent used in an average attempt. New, output and replayed tokens add up to the total. */
export const effort = z.object({
  ms: average,
  waitedMs: average,
  calls: average,
  toolCalls: average,
  newTokens: average,
  outputTokens: average,
  replayedTokens: average,
  totalTokens: average,
  usd: average.describe('Null also where a price is unknown'),
});

export type Effort = z.infer<typeof effort>;

export function tokenSplit({
  input,
  output,
  replayed,
}: Usage): Record<`${'new' | 'output' | 'replayed'}Tokens`, number> {
  return { newTokens: input - replayed, outputTokens: output, replayedTokens: replayed };
}

/** Errors are cut short and extra attempts lean towards hard cases, so either would skew a mean. */
export function effortOf(variant: Variant, results: readonly AttemptResult[]): Effort {
  const typical = results.filter((result) => !result.extra && result.outcome !== 'error');
  const meanOf = (measure: (result: AttemptResult) => number) => mean(typical.map(measure));
  // Work that was recorded elsewhere took a time that is not known here.
  const { runs, modelFree } = agentOf(variant);
  return {
    // Predictions were made elsewhere. The time it took to apply them says nothing of their maker.
    ms: runs === 'nowhere' && !modelFree ? null : meanOf(({ ms }) => ms),
    waitedMs: meanOf(({ waitedMs }) => waitedMs),
    calls: meanOf(({ agent }) => agent.calls),
    toolCalls: meanOf(({ toolCalls }) => toolCalls),
    newTokens: meanOf(({ agent }) => tokenSplit(agent).newTokens),
    outputTokens: meanOf(({ agent }) => tokenSplit(agent).outputTokens),
    replayedTokens: meanOf(({ agent }) => tokenSplit(agent).replayedTokens),
    totalTokens: meanOf(({ agent }) => agent.input + agent.output),
    usd: typical.some(({ agent }) => agent.usd === null) ? null : meanOf(({ agent }) => agent.usd ?? 0),
  };
}
