import { activity, type Host } from './activity.js';
import { aggregate } from './aggregate/aggregate.js';
import { runAttempt } from './attempt/run-attempt.js';
import { beginFiring } from './campaign/begin-firing.js';
import { concludeFiring } from './campaign/conclude-firing.js';
import { notify } from './campaign/notify.js';
import { checkout, index } from './checkout/prepare.js';
import type { ActivityContext } from './context.js';
import { grade, recordError } from './grade/grade.js';
import { mineThread, recordMiningError } from '../kinds/triage/run/mine/index.js';
import { awaitAttempts } from './plan/await-attempts.js';
import { plan, readPlan, spentBy } from './plan/plan.js';
import { captureTrace } from './trace/capture-trace.js';

const steps = {
  plan,
  readPlan,
  spentBy,
  awaitAttempts,
  checkout,
  index,
  runAttempt,
  captureTrace,
  grade,
  recordError,
  aggregate,
  mineThread,
  recordMiningError,
  beginFiring,
  concludeFiring,
  notify,
};

type WithoutContext<F> = F extends (context: ActivityContext, ...args: infer Args) => infer Result
  ? (...args: Args) => Result
  : never;

/** The activities as workflows call them. */
export type Activities = { [Name in keyof typeof steps]: WithoutContext<(typeof steps)[Name]> };

export function createActivities(host: Host): Activities {
  const entries = Object.entries<(context: ActivityContext, ...args: never[]) => Promise<unknown>>(steps);
  return Object.fromEntries(
    entries.map(([name, work]) => [name, activity(host, work)]),
  ) as unknown as Activities;
}
