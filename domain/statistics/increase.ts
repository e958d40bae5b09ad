import { sum, variance } from './descriptive.js';
import { tCritical, zCritical } from './distributions.js';
import { type Estimate, noEstimate } from './estimate.js';

/**
 * How much more the candidate used, as a share of what the baseline did: 0.2 is a fifth more. Takes each case's
 * [baseline, candidate]. The interval is the ratio estimator's (Cochran 1977, 6.5), on a log scale since costs
 * are skewed. Undefined where the baseline used nothing and the candidate did.
 */
export function increaseOf(cases: readonly (readonly [number, number])[], z = zCritical): Estimate {
  const [before, after] = [sum(cases.map(([a]) => a)), sum(cases.map(([, b]) => b))];
  if (cases.length === 0 || (before === 0 && after > 0)) return noEstimate;
  if (after === 0) return before === 0 ? { value: 0, low: 0, high: 0 } : { value: -1, low: -1, high: -1 };
  const ratio = after / before;
  const spread = variance(cases.map(([a, b]) => b - ratio * a));
  if (spread === null) return { ...noEstimate, value: ratio - 1 };
  const reach = (tCritical(cases.length - 1, z) * Math.sqrt(spread * cases.length)) / after;
  return { value: ratio - 1, low: ratio * Math.exp(-reach) - 1, high: ratio * Math.exp(reach) - 1 };
}
