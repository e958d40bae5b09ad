/** What the gate can decide on a suite, found by simulating it. Seeded, so the same question gets the same answer. */
import { xoroshiro128plus } from 'pure-rand';
import { limits } from '../limits.js';
import { clamp, mean, sum, variance } from './descriptive.js';
import {
  type CasePair,
  differenceOf,
  luckOf,
  onTheseCases,
  type Verdict,
  varianceOfShare,
  verdictOf,
} from './difference.js';
import { binomialMass, normalQuantile, zCritical } from './distributions.js';
import { criticalValue, lookCount } from './looks.js';
import { fourInFive } from './paired.js';
import type { Tally } from './pass-rate.js';

export interface Design {
  /** Each case's true chance of passing under the baseline. */
  rates: readonly number[];
  /** The rates are only typical, so each trial draws its cases from them afresh. */
  isAssumed?: boolean;
  attempts: number;
  margin: number;
  stopsEarly?: boolean;
  /** Set where the baseline is an earlier run, whose attempts are all there from the first look. */
  baselineAttempts?: number;
}

/** The chance of each verdict, and the mean share of the attempts that is made. */
export type Chances = Record<Verdict | 'made', number>;

/**
 * Bounds the work of one simulation, so that a huge suite is forecast quickly, if more roughly. A search makes
 * many, while a chance that is shown needs enough trials to be right within a few points.
 */
const mostDraws = { inSearch: 300_000, shown: 2_500_000 };

/** Of every ten cases five always pass, two never do, and three are flaky. */
const mixed = [1, 0.5, 1, 0, 1, 0.3, 1, 0, 1, 0.7];
/** In that mix, the share of the variance of an attempt that is luck, and not the difference between cases. */
const luckInMixed = 0.29;

export function mixedRates(cases: number): number[] {
  return Array.from({ length: cases }, (_, at) => mixed[at % mixed.length] ?? 1);
}

/**
 * True rates that are like these tallies. Luck spreads shares further than the rates behind them, so they are
 * drawn towards their mean until an attempt varies as much as the repeated attempts show that it does.
 */
export function ratesLike(seen: readonly Tally[], cases: number): number[] {
  const shares = seen.map(({ passes, scored }) => passes / scored);
  const centre = mean(shares) ?? 0;
  const whole = centre * (1 - centre);
  const luck =
    mean(seen.filter(({ scored }) => scored > 1).map((tally) => varianceOfShare(tally) * tally.scored)) ??
    luckInMixed * whole;
  const spread = ((variance(shares) ?? 0) * (shares.length - 1)) / shares.length;
  const kept = spread === 0 ? 1 : Math.sqrt(clamp((whole - luck) / spread, 0, 1));
  return Array.from(
    { length: cases },
    (_, at) => centre + kept * ((shares[at % shares.length] ?? 0) - centre),
  );
}

/** For a candidate whose pass rate is `drop` lower, each case losing the same share of its passes. */
export function chancesOf(design: Design, drop = 0, work = mostDraws.shown): Chances {
  const { rates, attempts, stopsEarly } = design;
  const looks = stopsEarly ? lookCount(rates.length, attempts) : 1;
  const kept = drop === 0 ? 1 : 1 - drop / (mean(rates) ?? 1);
  const trials = clamp(Math.round(work / (rates.length * looks)), 3, 2000);
  const draws = new Draws();
  const chances = { pass: 0, regression: 0, inconclusive: 0, made: 0 };
  for (let trial = 0; trial < trials; trial++) {
    const { verdict, look } = simulate(design, kept, looks, draws);
    chances[verdict]++;
    chances.made += look / looks;
  }
  const { pass, regression, inconclusive, made } = chances;
  return {
    pass: pass / trials,
    regression: regression / trials,
    inconclusive: inconclusive / trials,
    made: made / trials,
  };
}

/** The least drop that is called a regression four times in five. Null where even failing every case is not. */
export function smallestDrop(design: Design): number | null {
  const steps = 200;
  const dropAt = (step: number) => ((mean(design.rates) ?? 0) * step) / steps;
  const step = leastThat(
    steps,
    (each) => chancesOf(design, dropAt(each), mostDraws.inSearch).regression >= fourInFive,
  );
  return step === null ? null : dropAt(step);
}

/** The attempts per case with which an unchanged candidate passes four times in five. Null where none would do. */
export function attemptsToPass(design: Design): number | null {
  return leastThat(
    limits.attempts,
    (attempts) => chancesOf({ ...design, attempts }, 0, mostDraws.inSearch).pass >= fourInFive,
  );
}

/** The attempts per case and side that would decide the gate four times in five, were the true difference as seen. */
export function attemptsToSettle(cases: readonly CasePair[], margin: number): number | null {
  const seen = mean(cases.map(differenceOf));
  if (seen === null) return null;
  const distance = Math.max(seen + margin, -seen) * cases.length;
  // The variance of the sum of the differences, with one attempt on each side.
  const luck = sum(
    cases.map((pair) => luckOf(pair, seen) * Math.min(pair.baseline.scored, pair.candidate.scored)),
  );
  return leastThat(limits.attempts, (attempts) => {
    const reach = zCritical * Math.sqrt(2 / attempts ** 2 + luck / attempts);
    return distance > reach + normalQuantile(fourInFive) * Math.sqrt(luck / attempts);
  });
}

function simulate(
  { rates: given, isAssumed, attempts, margin, baselineAttempts }: Design,
  kept: number,
  looks: number,
  draws: Draws,
): { verdict: Verdict; look: number } {
  const rates = isAssumed ? draws.resampled(given) : given;
  const byCases = attempts === 1 && looks > 1;
  const cases = (byCases ? draws.shuffled(rates) : rates).map((rate) => ({
    rate,
    baseline: { passes: 0, scored: 0 },
    candidate: { passes: 0, scored: 0 },
  }));
  for (let look = 1; ; look++) {
    const begun = byCases ? cases.slice(0, Math.floor((look * cases.length) / looks)) : cases;
    const due = byCases ? 1 : Math.floor((look * attempts) / looks);
    for (const { rate, baseline, candidate } of begun) {
      draws.topUp(baseline, rate, baselineAttempts ?? due);
      draws.topUp(candidate, rate * kept, due);
    }
    const verdict = verdictOf(onTheseCases(begun, criticalValue(looks)), margin);
    if (verdict !== 'inconclusive' || look === looks) return { verdict, look };
  }
}

/** The least whole number from 1 to `most` for which `holds`, by doubling and then halving. */
function leastThat(most: number, holds: (count: number) => boolean): number | null {
  let [fails, enough] = [0, 1];
  while (!holds(enough)) {
    if (enough === most) return null;
    [fails, enough] = [enough, Math.min(enough * 2, most)];
  }
  while (enough - fails > 1) {
    const middle = Math.floor((fails + enough) / 2);
    if (holds(middle)) enough = middle;
    else fails = middle;
  }
  return enough;
}

class Draws {
  readonly #random = xoroshiro128plus(1);
  /** Cumulative chances of each number of passes, by attempts and then by rate. */
  readonly #tables = new Map<number, Map<number, number[]>>();

  resampled(rates: readonly number[]): number[] {
    return rates.map(() => rates[Math.floor(this.#uniform() * rates.length)] ?? 0);
  }

  shuffled(rates: readonly number[]): number[] {
    const shuffled: number[] = [];
    for (const rate of rates) {
      const place = Math.floor(this.#uniform() * (shuffled.length + 1));
      shuffled.push(shuffled[place] ?? rate);
      shuffled[place] = rate;
    }
    return shuffled;
  }

  /** Makes attempts until the tally has `scored` of them. */
  topUp(tally: Tally, rate: number, scored: number): void {
    const more = scored - tally.scored;
    tally.scored = scored;
    if (more === 0 || rate <= 0) return;
    if (rate >= 1) {
      tally.passes += more;
      return;
    }
    const draw = this.#uniform();
    const passes = this.#table(more, rate).findIndex((chance) => draw < chance);
    tally.passes += passes < 0 ? more : passes;
  }

  #uniform(): number {
    return (this.#random.unsafeNext() >>> 0) / 2 ** 32;
  }

  #table(attempts: number, rate: number): number[] {
    const byRate = this.#tables.get(attempts) ?? new Map<number, number[]>();
    const known = byRate.get(rate);
    if (known) return known;
    let total = 0;
    const table = Array.from({ length: attempts }, (_, passes) => {
      total += binomialMass(passes, attempts, rate);
      return total;
    });
    this.#tables.set(attempts, byRate.set(rate, table));
    return table;
  }
}
