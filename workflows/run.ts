import { CancellationScope, upsertSearchAttributes } from '@temporalio/workflow';
import type { RunInput, RunOutcome, RunState } from '../domain/orchestration/contract.js';
import { steer } from '../domain/orchestration/schedule.js';
import { searchAttribute } from '../domain/orchestration/search-attributes.js';
import { step } from './steps.js';
import { Window } from './window.js';

/** Makes the attempts that the store lacks, through a sliding window of children, and then aggregates. */
export async function run(input: RunInput): Promise<RunOutcome> {
  const { cancelRequested } = CancellationScope.current();
  // A cancel only asks the run to wind down. That takes activities and timers, so they run in a scope that cannot
  // be cancelled.
  return CancellationScope.nonCancellable(async () => {
    const { runId, routing } = input;
    const plan = (round: RunState['round'], lookDone?: number) =>
      step(routing, { summary: `Plan the ${round} attempts` }, (activities) =>
        activities.plan(runId, round, lookDone),
      );
    const state: RunState = input.state ?? {
      ...(await plan('main')),
      round: 'main',
      running: {},
      failing: [],
    };
    if (!input.state) steer(state, input.steering ?? {});
    const window = new Window(input, state);
    cancelRequested.catch(() => window.cancel());
    await window.drain();
    // Only a run that stops once its gate is decided, or that explains another, has looks.
    while (!state.end && state.look !== undefined) {
      const { lanes, tally, lowWater, look } = await plan('main', state.look);
      Object.assign(state, { lanes, tally, lowWater, look });
      await window.drain();
    }
    if (!state.end && state.round === 'main' && state.hasExtraRound) {
      const { lanes, tally, lowWater } = await plan('extra');
      Object.assign(state, { round: 'extra', lanes, tally, lowWater });
      await window.drain();
    }
    const end = state.end ?? { state: 'finished' };
    await step(routing, { summary: 'Aggregate' }, (activities) => activities.aggregate(runId, end));
    upsertSearchAttributes([searchAttribute('outcome', end.state)]);
    return { ...end, tally: state.tally };
  });
}
