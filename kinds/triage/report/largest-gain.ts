import { alpha } from '../../../domain/statistics/distributions.js';
import { meanEstimate } from '../../../domain/statistics/estimate.js';

/**
 * The largest mean gain that per-card gains leave open. Where the cards all agree a t interval has no
 * width, so it is widened to the share of cards that a sample of this size could miss altogether.
 */
export function largestGain(gains: readonly number[]): number | null {
  const { value, high } = meanEstimate(gains);
  if (value === null) return null;
  const unseen = 1 - alpha ** (1 / gains.length);
  return Math.min(Math.max(high ?? 1, value + unseen), 1);
}
