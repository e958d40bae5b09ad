import { openServices, type Services } from '../../adapters/services.js';
import { type Temporal, withTemporal, workflowUrl } from '../../adapters/temporal/connection.js';
import { hasWorker, isPrivate, machineQueueOf } from '../../adapters/temporal/queues.js';
import { isOf, RunWorkflow, steeringIn } from '../../adapters/temporal/run-workflow.js';
import type { Env } from '../../domain/env.js';
import type { AttemptResult } from '../../domain/runs/result.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { type PendingStep, type RunStatus, timeLeftMs } from '../../domain/runs/status.js';
import { expectedResults, tallyOf } from '../../domain/runs/wanted.js';

const attemptsAsked = 100;

/** Where a run stands, what it is waiting for, and why. It needs no worker. */
export async function status(runId: string, options: { env?: Env } = {}): Promise<RunStatus> {
  const services = await openServices(options.env);
  return readStatus(services, await services.runs.get(runId));
}

/** Temporal is asked only about a run that has not ended: through `temporal`, or else a connection of its own. */
export async function readStatus(
  services: Services,
  run: RunRecord,
  temporal?: Temporal,
): Promise<RunStatus> {
  const { stored, results } = await storedStatus(services, run);
  const uiUrl = temporal && workflowUrl(temporal, new RunWorkflow(temporal, run.id).id);
  if (stored.state !== 'interrupted') return { ...stored, uiUrl };
  const ask = (open: Temporal) => liveStatus(open, run, stored, results);
  const live = await (temporal ? ask(temporal) : withTemporal(services, ask));
  // With no open workflow, it may have ended since the store was read.
  return live ?? { ...(await storedStatus(services, run)).stored, uiUrl };
}

async function storedStatus(
  { runs }: Services,
  run: RunRecord,
): Promise<{ stored: RunStatus; results: AttemptResult[] }> {
  const ending = await runs.ending(run.id);
  const { results, unfinished } = await runs.ledger(run.id);
  const planned = run.importedFrom || ending?.decision ? results.length : expectedResults(run, results);
  const stored: RunStatus = {
    runId: run.id,
    suite: run.suite.name,
    createdAt: run.createdAt,
    parent: run.parent,
    campaign: run.campaign,
    isFork: run.fork && true,
    state: ending?.state ?? (run.importedFrom ? 'finished' : 'interrupted'),
    reason: ending || run.importedFrom ? ending?.reason : resumeAdvice(run.id),
    tally: tallyOf(results, planned, unfinished),
    timeLeftMs: null,
    ...(await runs.steering(run)),
    steps: [],
  };
  return { stored, results };
}

async function liveStatus(
  temporal: Temporal,
  run: RunRecord,
  stored: RunStatus,
  results: AttemptResult[],
): Promise<RunStatus | undefined> {
  const workflow = new RunWorkflow(temporal, stored.runId);
  const open = await workflow.describe();
  if (!open || !isOf(run, open)) return undefined;
  const { pause, ...steering } = { ...steeringIn(open) };
  const known = { ...stored, ...steering, uiUrl: workflowUrl(temporal, workflow.id) };
  const steps = await workflow.pendingSteps(attemptsAsked);
  const unserved = await unservedQueue(temporal, open.taskQueue, steps);
  if (pause) return { ...known, state: 'paused', reason: pause.reason, steps: unserved ? [] : steps };
  if (unserved && isPrivate(open.taskQueue)) return known;
  if (unserved) return { ...known, state: 'waiting', reason: unserved, steps };
  const since = open.startTime.toISOString();
  const done = results.filter(({ finishedAt }) => finishedAt > since).length;
  const ms = Date.now() - open.startTime.getTime() - Number(open.memo?.pausedMs ?? 0);
  const left = timeLeftMs(stored.tally, { done, ms });
  return { ...known, state: 'running', reason: undefined, timeLeftMs: left, steps };
}

/** Says which of a run's queues has no worker, where that holds the run up. */
export async function unservedQueue(
  temporal: Temporal,
  queue: string,
  steps: PendingStep[],
): Promise<string | undefined> {
  const advice = (name: string) => `No worker serves the task queue ${name}. Start one: retrial worker`;
  if (!(await hasWorker(temporal, queue))) return advice(queue);
  // A worker whose slots are all taken stops polling, so silence alone does not mean that there is none.
  const machineSteps = steps.filter(({ name }) =>
    ['checkout', 'index', 'runAttempt', 'grade'].includes(name),
  );
  if (isPrivate(queue) || machineSteps.length === 0 || machineSteps.some(({ worker }) => worker))
    return undefined;
  return (await hasWorker(temporal, machineQueueOf(queue), 'activity'))
    ? undefined
    : advice(machineQueueOf(queue));
}

function resumeAdvice(runId: string): string {
  return `Nothing is working on it. To go on: retrial resume ${runId}`;
}
