import { allKinds } from '../domain/kinds.js';
import { activity, type Host } from './activity.js';
import { aggregate } from './aggregate/aggregate.js';
import { runAttempt } from './attempt/run-attempt.js';
import { runBatch } from './attempt/run-batch.js';
import { beginFiring } from './campaign/begin-firing.js';
import { concludeFiring } from './campaign/conclude-firing.js';
import { notify } from './campaign/notify.js';
import { checkout, index } from './checkout/prepare.js';
import type { ActivityContext } from './context.js';
import { grade, recordError } from './grade/grade.js';
import type { Kind } from './kind.js';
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
  runBatch,
  captureTrace,
  grade,
  recordError,
  aggregate,
  beginFiring,
  concludeFiring,
  notify,
};

type WithoutContext<F> = F extends (context: ActivityContext, ...args: infer Args) => infer Result
  ? (...args: Args) => Result
  : never;

/** Activities as workflows call them: the shared ones, or a kind's own. */
export type Activities<Steps = typeof steps> = { [Name in keyof Steps]: WithoutContext<Steps[Name]> };

export function createActivities(host: Host): Activities {
  const entries = Object.entries<(context: ActivityContext, ...args: never[]) => Promise<unknown>>(
    Object.assign({}, steps, ...allKinds<Kind>().map((kind) => kind.activities)),
  );
  return Object.fromEntries(
    entries.map(([name, work]) => [name, activity(host, work)]),
  ) as unknown as Activities;
}
