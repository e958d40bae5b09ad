import type { Firing } from './firing.js';

/** One word for a firing. A failure outranks a verdict, unless that is a regression. */
export function firingOutcome({
  state,
  verdict,
}: Pick<Firing, 'state' | 'verdict'>): Firing['state'] | NonNullable<Firing['verdict']> {
  return state === 'finished' || verdict === 'regression' ? (verdict ?? state) : state;
}
