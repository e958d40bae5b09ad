import { xoroshiro128plus } from 'pure-rand';
import { sum } from './descriptive.js';
import { binomialMass } from './distributions.js';

/** Sums closer than this are the same sum, rounded differently. */
export const tolerance = 1e-9;

const draws = 2 ** 15;
const mostSteps = 4_000_000;
const finestLattice = 10_000;

/**
 * Two-sided: the chance that signs given by coin tosses would take the differences' sum as far from zero
 * as it is. Exact where feasible; otherwise sampled with a fixed seed, so a report never changes.
 */
export function signFlip(differences: readonly number[]): { pValue: number; exact: boolean } {
  const sizes = differences.map(Math.abs).filter((size) => size > tolerance);
  const observed = Math.abs(sum(differences));
  if (observed <= tolerance) return { pValue: 1, exact: true };
  const counted = byConvolution(sizes, observed);
  if (counted !== undefined) return { pValue: Math.min(counted, 1), exact: true };
  if (2 ** sizes.length <= draws) {
    return { pValue: reaching(signedSums(sizes), observed) / 2 ** sizes.length, exact: true };
  }
  // The observed signs count as one more draw, so the result is never 0 (Phipson and Smyth 2010).
  return { pValue: (reaching(sampledSums(sizes), observed) + 1) / (draws + 1), exact: false };
}

function reaching(totals: Float64Array, observed: number): number {
  let count = 0;
  for (const total of totals) if (Math.abs(total) >= observed - tolerance) count++;
  return count;
}

/**
 * Differences of pass rates are multiples of one small fraction, so their sums take few values. That makes
 * the exact distribution cheap for thousands of cases. Undefined when it would not be.
 */
function byConvolution(sizes: number[], observed: number): number | undefined {
  const scale = commonDenominator([...new Set(sizes)]);
  if (scale === undefined) return undefined;
  const counts = new Map<number, number>();
  for (const units of sizes.map((size) => Math.round(size * scale)).sort((a, b) => a - b)) {
    counts.set(units, (counts.get(units) ?? 0) + 1);
  }
  if (stepsToConvolve(counts) > mostSteps) return undefined;
  // The distribution is symmetric, so only its lower tail is worked out.
  const tail = Math.floor((Math.round(sum(sizes) * scale) - Math.round(observed * scale)) / 2) + 1;
  let chances: Float64Array = Float64Array.of(1);
  for (const [units, count] of counts) chances = convolve(chances, units, count, tail);
  return 2 * chances.reduce((p, chance) => p + chance, 0);
}

function commonDenominator(sizes: number[]): number | undefined {
  for (let scale = 1; scale <= finestLattice; scale++) {
    if (sizes.every((size) => Math.abs(size * scale - Math.round(size * scale)) < tolerance)) return scale;
  }
  return undefined;
}

function stepsToConvolve(counts: Map<number, number>): number {
  let [length, steps] = [1, 0];
  for (const [units, count] of counts) {
    steps += length * (count + 1) + units * count;
    length += units * count;
  }
  return steps;
}

/**
 * `chances[n]` is the chance that the positive differences add up to n units. Adds `count` more of one size,
 * and keeps the first `most` chances.
 */
function convolve(chances: Float64Array, units: number, count: number, most: number): Float64Array {
  const next = new Float64Array(Math.min(chances.length + units * count, most));
  for (let positive = 0; positive <= count; positive++) {
    const mass = binomialMass(positive, count, 0.5);
    const end = Math.min(chances.length, next.length - positive * units);
    for (let from = 0, to = positive * units; from < end; from++, to++) {
      next[to] = (next[to] ?? 0) + mass * (chances[from] ?? 0);
    }
  }
  return next;
}

/** The sum under each way of giving signs. */
function signedSums(sizes: number[]): Float64Array {
  const sums = new Float64Array(2 ** sizes.length);
  for (const [index, size] of sizes.entries()) {
    for (let way = 0, ways = 2 ** index; way < ways; way++) {
      sums[ways + way] = (sums[way] ?? 0) - size;
      sums[way] = (sums[way] ?? 0) + size;
    }
  }
  return sums;
}

/** One random byte tosses the coins of eight cases. */
function sampledSums(sizes: number[]): Float64Array {
  const totals = new Float64Array(draws);
  for (let start = 0; start < sizes.length; start += 8) {
    const sums = signedSums(sizes.slice(start, start + 8));
    const [bytes, mask] = [tossesOf(start / 8), sums.length - 1];
    for (let draw = 0; draw < draws; draw++) {
      totals[draw] = (totals[draw] ?? 0) + (sums[(bytes[draw] ?? 0) & mask] ?? 0);
    }
  }
  return totals;
}

const random = xoroshiro128plus(1);
const tosses: Uint8Array[] = [];

/** Kept, since every pair of variants uses the same ones. They are made in order, so they never vary. */
function tossesOf(group: number): Uint8Array {
  const bytes = tosses[group] ?? new Uint8Array(draws).map(() => random.unsafeNext() >>> 24);
  tosses[group] = bytes;
  return bytes;
}
