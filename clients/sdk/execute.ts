/** Takes a recorded run to its end, whether it is new, interrupted or paused. */

import { checkoutLocal } from '../../activities/checkout/local.js';
import { throughStoreOutages } from '../../adapters/outages.js';
import type { Services } from '../../adapters/services.js';
import { type Temporal, withTemporal } from '../../adapters/temporal/connection.js';
import { hasWorker, isPrivate, privateRouting, sharedRouting } from '../../adapters/temporal/queues.js';
import type { RunWorkflow } from '../../adapters/temporal/run-workflow.js';
import { limits } from '../../domain/limits.js';
import type { Steering } from '../../domain/orchestration/contract.js';
import type { Report } from '../../domain/report/report.js';
import type { RunRecord } from '../../domain/runs/run.js';
import { suiteToRun } from '../../domain/runs/wanted.js';
import { unsetKeys } from '../../domain/suite/check-suite.js';
import { refuseAny } from './checked.js';
import type { FollowOptions } from './follow.js';
import { report } from './report.js';

/** How long an interrupted command lets calls in flight finish. */
const graceMs = 5000;
/**
 * Activity slots. The run's workflow enforces the concurrency, so this only has to exceed it, with room for
 * checkouts and watchers.
 */
const slots = limits.concurrency + 100;

// Temporal's packages are slow to load, so they are left until the embedded server is starting.
const loadWorker = () => import('../../workers/worker.js');

async function workflowOf(temporal: Temporal, run: RunRecord): Promise<RunWorkflow> {
  return new (await import('../../adapters/temporal/run-workflow.js')).RunWorkflow(temporal, run.id);
}

export type ExecuteOptions = FollowOptions & Omit<Steering, 'paused'>;

/** Whether a foreground run would be left to a cluster's workers. */
export async function hasClusterWorkers(services: Services): Promise<boolean> {
  if (!services.env.TEMPORAL_ADDRESS) return false;
  return withTemporal(services, (temporal) => hasWorker(temporal, sharedRouting(services.env).main));
}

/** Works on the run in this process, unless workers have it, and resolves when it ends or pauses itself. */
export async function execute(
  services: Services,
  run: RunRecord,
  options: ExecuteOptions = {},
): Promise<Report> {
  const steering = { paused: false, concurrency: options.concurrency, maxUsd: options.maxUsd };
  const loadCode = () =>
    loadWorker().then(async () => (await import('../../workers/preload.js')).preload(run));
  const work = async (temporal: Temporal) => {
    const workflow = await workflowOf(temporal, run);
    const open = await workflow.openQueue(run);
    await services.runs.steer(run, steering);
    if (open && (isPrivate(open) || (await hasWorker(temporal, open)))) {
      const hadErrors = (await services.runs.results(run.id)).some(({ outcome }) => outcome === 'error');
      await attend(services, temporal, run, open, options, () => rejoin(workflow, steering));
      // The open workflow had already counted those errors. A new one tries them again.
      if (!hadErrors) return;
      const ending = await throughStoreOutages(() => services.runs.ending(run.id), options.signal);
      if (ending?.state !== 'finished') return;
    } else if (open) {
      checkKeys(services, run);
      await workflow.terminate('Taken over by a command, since no worker served its queue');
    }
    const shared = await hasClusterWorkers(services);
    const routing = shared ? sharedRouting(services.env) : privateRouting(services.env, run.id);
    if (shared) await checkoutLocal(services, run, options.signal);
    await attend(services, temporal, run, routing.main, options, async () => {
      await services.runs.reopen(run.id);
      await workflow.start(run, routing, steering);
    });
  };
  await withTemporal(services, work, loadCode);
  return throughStoreOutages(() => report(run.id, { env: services.env }), options.signal);
}

/** Leaves the run to `retrial worker` processes, and returns at once. */
export async function dispatch(
  services: Services,
  run: RunRecord,
  { signal, concurrency, maxUsd }: ExecuteOptions = {},
): Promise<void> {
  const steering = { paused: false, concurrency, maxUsd };
  await checkoutLocal(services, run, signal);
  await withTemporal(services, async (temporal) => {
    const workflow = await workflowOf(temporal, run);
    const open = await workflow.openQueue(run);
    await services.runs.steer(run, steering);
    if (open && (!isPrivate(open) || (await hasWorker(temporal, open)))) return rejoin(workflow, steering);
    if (open) await workflow.terminate('Handed to the workers');
    await services.runs.reopen(run.id);
    await workflow.start(run, sharedRouting(services.env), steering);
  });
}

async function rejoin(workflow: RunWorkflow, steering: Steering): Promise<void> {
  await workflow.steer(steering);
  await workflow.reclaim();
}

/** Follows the run from `begin` on, serving its queue where that is private. */
async function attend(
  services: Services,
  temporal: Temporal,
  run: RunRecord,
  queue: string,
  options: FollowOptions,
  begin: () => Promise<void>,
): Promise<void> {
  const { follow } = await import('./follow.js');
  const watch = () => begin().then(() => follow(temporal, run.id, queue, options));
  options.signal?.throwIfAborted();
  if (!isPrivate(queue)) return watch();
  checkKeys(services, run);
  const { withWorker } = await loadWorker();
  await withWorker(services, temporal, { queues: [{ name: queue, slots, workflows: true }], graceMs }, watch);
}

function checkKeys({ env }: Services, run: RunRecord): void {
  refuseAny(unsetKeys(suiteToRun(run), env));
}
