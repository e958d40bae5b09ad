import { z } from 'zod';
import { clamp, mean, variance } from './descriptive.js';
import { tCritical, zCritical } from './distributions.js';

/** A value with its 95% interval. What the data leaves undefined is null, never 0. */
export const estimate = z.object({
  value: z.number().nullable(),
  low: z.number().nullable(),
  high: z.number().nullable(),
});

export type Estimate = z.infer<typeof estimate>;

export const noEstimate: Estimate = { value: null, low: null, high: null };

/** The mean with Student's t interval. One value has a mean but no interval. */
export function meanEstimate(values: readonly number[]): Estimate {
  const value = mean(values);
  const spread = variance(values);
  if (value === null || spread === null) return { ...noEstimate, value };
  const reach = tCritical(values.length - 1) * Math.sqrt(spread / values.length);
  return { value, low: value - reach, high: value + reach };
}

/** Wilson's score interval (1927) for a share seen in a sample, whose size need not be whole. */
export function wilson(share: number, size: number): Estimate {
  if (size === 0) return noEstimate;
  const weight = zCritical ** 2 / size;
  const centre = (share + weight / 2) / (1 + weight);
  const reach = Math.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
  return { value: share, low: clamp(centre - reach, 0, share), high: clamp(centre + reach, share, 1) };
}
