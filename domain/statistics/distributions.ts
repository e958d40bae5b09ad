import jStat from 'jstat';

/** Every interval is at 95%, and every test at its complement. */
export const alpha = 0.05;

export function normalQuantile(probability: number): number {
  return jStat.normal.inv(probability, 0, 1);
}

export const zCritical: number = normalQuantile(1 - alpha / 2);

/** The intervals of a difference are defined with the usual rounding. */
export const zRounded = 1.96;

/** The two-sided level of a critical value: 0.05 for 1.96. */
export function levelOf(z: number): number {
  return z <= zRounded ? alpha : 2 * jStat.normal.cdf(-z, 0, 1);
}

const tCriticals = new Map<string, number>();

/** At the level of `z`. Remembered, since each is found by iteration and every pair of variants asks for the same one. */
export function tCritical(degreesOfFreedom: number, z = zCritical): number {
  const key = `${degreesOfFreedom} ${z}`;
  const t = tCriticals.get(key) ?? jStat.studentt.inv(1 - levelOf(z) / 2, degreesOfFreedom);
  tCriticals.set(key, t);
  return t;
}

/** The chance of exactly `successes`. In logarithms, as 2^-trials underflows past 1,074 trials. */
export function binomialMass(successes: number, trials: number, chance: number): number {
  const failures = trials - successes;
  return Math.exp(
    jStat.combinationln(trials, successes) + successes * Math.log(chance) + failures * Math.log1p(-chance),
  );
}
