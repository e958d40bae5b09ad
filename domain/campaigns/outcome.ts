import type { Firing } from './firing.js';

/** One word for a firing. A failure outranks a verdict, unless that is a regression. */
export function firingOutcome({
  state,
  verdict,
  paused,
}: Pick<Firing, 'state' | 'verdict' | 'paused'>):
  | Firing['state']
  | NonNullable<Firing['verdict']>
  | 'paused' {
  if (paused) return 'paused';
  return state === 'finished' || verdict === 'regression' ? (verdict ?? state) : state;
}

/** Whether its rates are of a whole run. Those of one that was cut short are of whichever attempts came first. */
export function isInTrend({ state, verdict }: Firing): boolean {
  return state === 'finished' || (state === 'failed' && verdict === 'regression');
}

export function lostWebhooks({ deliveries }: Firing): string[] {
  return deliveries.flatMap(({ event, error }) =>
    error ? `The ${event} webhook did not arrive: ${error}` : [],
  );
}

/** What became of a request to fire now. */
export const triggerTexts = {
  started: 'A run has started.',
  queued: 'A run will start once the one under way has ended.',
  skipped: 'Skipped: the last run is still going.',
} as const;

/** What a reader should know of a firing, besides its figures. */
export function remarksOn(firing: Firing): string[] {
  return [firing.reason ?? [], lostWebhooks(firing)].flat();
}
