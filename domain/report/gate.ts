import type { z } from 'zod';
import { verdictOf } from '../statistics/difference.js';
import { tolerance } from '../statistics/sign-flip.js';
import {
  type ComparedSide,
  type Comparison,
  type Contender,
  comparison,
  sideName,
  weigh,
} from './comparison.js';
import { type Gate, type GateRules, gate, gateRules, scoreGateRules } from './gate-rules.js';
import { stepToFill, stepToSettle } from './next-step.js';
import { onScore } from './score-comparison.js';
import { formatEstimate, formatIncrease, formatPercent, plural, unitsOf } from './text.js';

export const gatedComparison = comparison.extend({ gate: gate.optional() });

export type GatedComparison = z.infer<typeof gatedComparison>;

type Ruling = Pick<Gate, 'verdict' | 'reason'>;

/** A comparison, and whether the candidate may replace the baseline. A run that could stop early lends its rules. */
export function compareWithGate(
  baseline: Contender,
  candidate: Contender,
  given: Partial<GateRules> = {},
  score?: string,
): Comparison & { gate: Gate } {
  const isOnPasses = score === undefined;
  const rules = (isOnPasses ? gateRules : scoreGateRules).parse({
    ...(isOnPasses && candidate.run.untilDecided?.rules),
    ...Object.fromEntries(Object.entries(given).filter(([, rule]) => rule !== undefined)),
  });
  const weighed = weigh(baseline, candidate);
  const comparison = isOnPasses ? weighed.comparison : onScore(weighed, score);
  const withGate = (ruling: Omit<Gate, keyof GateRules>) => ({
    ...comparison,
    gate: { ...ruling, ...rules },
  });
  // Gaps come first: attempts seldom go missing at random, so what is left may mislead either way.
  const gaps = gapsIn(comparison, rules.maxErrors);
  if (gaps)
    return withGate({
      verdict: 'inconclusive',
      reason: gaps,
      nextStep: isOnPasses ? stepToFill(weighed) : undefined,
    });
  const ofDifference = byDifference(comparison, rules.margin);
  const rulings = [ofDifference, ...byEffort(comparison, rules)];
  const worst = (['regression', 'inconclusive'] as const).find((each) =>
    rulings.some((ruling) => ruling.verdict === each),
  );
  const telling = worst ? rulings.filter((ruling) => ruling.verdict === worst) : rulings;
  return withGate({
    verdict: worst ?? 'pass',
    reason: telling.map(({ reason }) => reason).join(' '),
    nextStep:
      isOnPasses && worst === 'inconclusive' && telling.includes(ofDifference)
        ? stepToSettle(weighed, rules)
        : undefined,
  });
}

/** Says where too much has no score. Undefined where nothing has. */
function gapsIn({ baseline, candidate, cases }: Comparison, maxErrors: number): string | undefined {
  const limit = `The limit is ${formatPercent(maxErrors)}.`;
  const patchy = [candidate, baseline].find((side) => shareWithoutScore(side) > maxErrors);
  if (patchy) {
    const gaps = `${plural(patchy.errors, 'error')}, ${patchy.unscored} unscored, ${patchy.missing} not made`;
    return `${formatPercent(shareWithoutScore(patchy))} of ${sideName(patchy)}'s attempts have no score (${gaps}). ${limit}`;
  }
  const uncovered = baseline.cases - cases;
  if (uncovered / baseline.cases <= maxErrors + tolerance) return undefined;
  return `Only ${cases} of the baseline's ${plural(baseline.cases, 'case')} can be compared, which leaves out ${formatPercent(uncovered / baseline.cases)}. ${limit}`;
}

function shareWithoutScore({ scored, errors, unscored, missing }: ComparedSide): number {
  const gaps = errors + unscored + missing;
  return gaps === 0 ? 0 : gaps / (gaps + scored);
}

function byDifference({ onTheseCases, score }: Comparison, margin: number): Ruling {
  const { low, high } = onTheseCases;
  const verdict = verdictOf(onTheseCases, margin);
  if (low === null || high === null) return { verdict, reason: 'No case has a score on both sides.' };
  const { name, format } = unitsOf({ score });
  const points = (share: number) => format(Math.abs(share)).replace('+', '');
  const worse = score === undefined ? 'points worse' : `worse ${name}`;
  const limit = `the margin of ${points(margin)}`;
  const reasons = {
    regression: `The candidate is worse on these cases, by ${points(high)} to ${points(low)} ${name}.`,
    pass:
      low > 0
        ? `The candidate is better on these cases, by at least ${points(low)} ${name}.`
        : `The candidate is at most ${points(low)} ${worse} on these cases, which is within ${limit}.`,
    inconclusive: `The candidate could be up to ${points(low)} ${worse} on these cases, which is past ${limit}.`,
  };
  return { verdict, reason: reasons[verdict] };
}

function byEffort({ increase, effort }: Comparison, rules: GateRules): Ruling[] {
  const limits = [
    { measure: 'usd', name: 'Cost', limit: rules.maxCostIncrease, lack: 'a model has no price' },
    { measure: 'ms', name: 'Time', limit: rules.maxTimeIncrease, lack: 'predictions have no time' },
  ] as const;
  return limits.flatMap(({ measure, name, limit, lack }): Ruling | [] => {
    if (limit === undefined) return [];
    const { value, low, high } = increase[measure];
    if (value === null) {
      return effort[measure].value === null
        ? { verdict: 'inconclusive', reason: `${name} cannot be compared: ${lack}.` }
        : {
            verdict: 'regression',
            reason: `${name} per attempt rose from nothing, which is past any limit.`,
          };
    }
    const verdict =
      low !== null && low > limit + tolerance
        ? 'regression'
        : high !== null && high <= limit + tolerance
          ? 'pass'
          : 'inconclusive';
    const how = { regression: 'is past', pass: 'is within', inconclusive: 'may be past' }[verdict];
    const change = formatEstimate(increase[measure], formatIncrease);
    const advice = verdict === 'inconclusive' ? ' More cases or attempts would narrow it.' : '';
    return {
      verdict,
      reason: `${name} per attempt changed by ${change}, which ${how} the limit of ${formatIncrease(limit)}.${advice}`,
    };
  });
}
