import {
  CancellationScope,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  setHandler,
  sleep,
  startChild,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import {
  type CampaignInput,
  type CutShort,
  type FiringRef,
  firingRunId,
  type Notice,
} from '../domain/campaigns/contract.js';
import { runWorkflowId } from '../domain/orchestration/attempt-ref.js';
import type { Pause, Routing, SteeringMemo } from '../domain/orchestration/contract.js';
import { replayTimeoutMs } from '../domain/orchestration/replay-timeout.js';
import { searchAttribute } from '../domain/orchestration/search-attributes.js';
import { run } from './run.js';
import { faultOf, step } from './steps.js';

/** Short, since the firing counts as under way until its webhook is done with. */
const webhookRetriesMs = [1000, 10_000, 60_000, 300_000];

/** One firing of a schedule: runs the suite, compares it with the baseline, and tells people. Returns the run's id. */
export async function campaign(input: CampaignInput): Promise<string> {
  const { campaignId, definition, routing, machine } = input;
  const { cancelRequested } = CancellationScope.current();
  const at = new Date().toISOString();
  const { workflowId } = workflowInfo();
  const ref = { definition, at, workflowId, runId: firingRunId(campaignId, at, uuid4()) };
  // Even a cancelled firing must wind its run down and take its place in the trend.
  return CancellationScope.nonCancellable(async () => {
    const cutShort = await step(routing, { summary: 'Read the suite', machine }, (activities) =>
      activities.beginFiring(ref),
    )
      .then(() => superviseRun(input, ref, cancelRequested))
      .catch((error: unknown): CutShort => ({ state: 'failed', reason: faultOf(error).message }));
    const notices = await step(routing, { summary: 'Compare with the baseline' }, (activities) =>
      activities.concludeFiring(ref, cutShort),
    );
    for (const notice of notices) await notify(routing, ref, notice);
    return ref.runId;
  });
}

/** A run that pauses itself is reported, and is cancelled if nobody comes, so that it cannot block later firings. */
async function superviseRun(
  { routing, holdMs }: CampaignInput,
  ref: FiringRef,
  cancelRequested: Promise<never>,
): Promise<CutShort | undefined> {
  const { runId } = ref;
  const seen: { pause?: Pause; ended?: boolean; cancelled?: string } = {};
  setHandler(defineSignal<[SteeringMemo]>('steering'), ({ pause }) => {
    seen.pause = pause?.by === 'operator' ? undefined : pause;
  });
  const child = await startChild(run, {
    workflowId: runWorkflowId(runId),
    args: [{ runId, routing }],
    workflowTaskTimeout: replayTimeoutMs(routing),
    parentClosePolicy: 'REQUEST_CANCEL',
    typedSearchAttributes: [searchAttribute('run', runId)],
  });
  const cancel = (reason: string) => {
    seen.cancelled ??= reason;
    // One that has just ended cannot be cancelled, and need not be.
    getExternalWorkflowHandle(child.workflowId)
      .cancel()
      .catch(() => undefined);
  };
  const end = () => {
    seen.ended = true;
  };
  child.result().then(end, end);
  cancelRequested.catch(() => cancel('Cancelled by a later firing, or by an operator'));

  const isOver = () => Boolean(seen.ended ?? seen.cancelled);
  for (;;) {
    await condition(() => isOver() || seen.pause !== undefined);
    if (isOver() || !seen.pause) break;
    const { by, reason } = seen.pause;
    const advice = `It is paused. To go on: retrial continue ${runId}${by === 'cap' ? ' --max-usd DOLLARS' : ''}`;
    await notify(routing, ref, { event: by === 'cap' ? 'cap' : 'failure', reason: `${reason}\n${advice}` });
    if (!(await condition(() => isOver() || seen.pause?.reason !== reason, holdMs)))
      cancel(`${reason}. Nobody let it go on`);
  }
  await child.result();
  return seen.cancelled === undefined ? undefined : { state: 'cancelled', reason: seen.cancelled };
}

/** Every try carries the same id, by which a receiver can drop a repeat. */
async function notify(routing: Routing, ref: FiringRef, notice: Notice): Promise<void> {
  const id = `msg_${uuid4()}`;
  const post = () =>
    step(routing, { summary: `Post the ${notice.event}` }, (activities) =>
      activities.notify(ref, id, notice),
    );
  for (const delay of webhookRetriesMs) {
    if (!(await post())) return;
    await sleep(delay, { summary: 'Try the webhook again' });
  }
  await post();
}
