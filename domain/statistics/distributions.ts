import jStat from 'jstat';

/** Every interval is at 95%, and every test at its complement. */
export const alpha = 0.05;

export function normalQuantile(probability: number): number {
  return jStat.normal.inv(probability, 0, 1);
}

export const zCritical: number = normalQuantile(1 - alpha / 2);

const tCriticals = new Map<number, number>();

/** Remembered, since each is found by iteration and every pair of variants asks for the same one. */
export function tCritical(degreesOfFreedom: number): number {
  const t = tCriticals.get(degreesOfFreedom) ?? jStat.studentt.inv(1 - alpha / 2, degreesOfFreedom);
  tCriticals.set(degreesOfFreedom, t);
  return t;
}

/** The chance of exactly `successes`. In logarithms, as 2^-trials underflows past 1,074 trials. */
export function binomialMass(successes: number, trials: number, chance: number): number {
  const failures = trials - successes;
  return Math.exp(
    jStat.combinationln(trials, successes) + successes * Math.log(chance) + failures * Math.log1p(-chance),
  );
}
