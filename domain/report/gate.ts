import { z } from 'zod';
import { type ComparedSide, type Comparison, comparison, sideName } from './comparison.js';
import { formatPercent, formatPoints, plural } from './text.js';

const share = z.number().min(0).max(1);

export const gateRules = z.strictObject({
  margin: share.default(0.05).describe('The drop in pass rate that is tolerated'),
  maxErrors: share
    .default(0.1)
    .describe("The share of either side's attempts that may be errors, unscored or not made"),
});

export const gate = z.object({
  verdict: z.enum(['pass', 'regression', 'inconclusive']),
  reason: z.string(),
  ...gateRules.shape,
});

export const gatedComparison = comparison.extend({ gate: gate.optional() });

export type GatedComparison = z.infer<typeof gatedComparison>;
export type GateRules = z.infer<typeof gateRules>;
export type Gate = z.infer<typeof gate>;

/** Whether the candidate may replace the baseline. */
export function gateOf(comparison: Comparison, rules: Partial<GateRules> = {}): Gate {
  const settled = gateRules.parse(rules);
  return { ...decide(comparison, settled), ...settled };
}

/** Gaps come first: attempts seldom go missing at random, so what is left may mislead either way. */
function decide(comparison: Comparison, { margin, maxErrors }: GateRules): Pick<Gate, 'verdict' | 'reason'> {
  const { baseline, candidate, finding, difference } = comparison;
  const patchy = [candidate, baseline].find((side) => shareWithoutScore(side) > maxErrors);
  if (patchy) return { verdict: 'inconclusive', reason: tooManyGaps(patchy, maxErrors) };
  if (finding === 'worse') return { verdict: 'regression', reason: 'The candidate is significantly worse.' };
  if (difference.low === null) {
    return { verdict: 'inconclusive', reason: 'An interval needs two cases that both sides have scored.' };
  }
  const lowerEnd = `The interval's lower end, ${formatPoints(difference.low)} points,`;
  const limit = `the margin of ${formatPoints(-margin)}`;
  return difference.low > -margin
    ? { verdict: 'pass', reason: `${lowerEnd} is above ${limit}.` }
    : {
        verdict: 'inconclusive',
        reason: `${lowerEnd} is not above ${limit}. Add cases, or widen the margin.`,
      };
}

function shareWithoutScore({ scored, errors, unscored, missing }: ComparedSide): number {
  const gaps = errors + unscored + missing;
  return gaps === 0 ? 0 : gaps / (gaps + scored);
}

function tooManyGaps(side: ComparedSide, maxErrors: number): string {
  const gaps = `${plural(side.errors, 'error')}, ${side.unscored} unscored, ${side.missing} not made`;
  const share = formatPercent(shareWithoutScore(side));
  return `${share} of ${sideName(side)}'s attempts have no score (${gaps}). The limit is ${formatPercent(maxErrors)}.`;
}
