/** A worker on the shared queues, for as long as its host lets it live. */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { sweepScratch } from '../adapters/sandbox/scratch.js';
import type { Services } from '../adapters/services.js';
import { type Temporal, withTemporal } from '../adapters/temporal/connection.js';
import { queueTypes, sharedRouting } from '../adapters/temporal/queues.js';
import type { Env } from '../domain/env.js';
import { durationMs } from '../domain/suite/fields.js';
import { type QueueOptions, type RunningWorker, type WorkerOptions, withWorker } from './worker.js';

export interface HostOptions extends Pick<WorkerOptions, 'graceMs' | 'version'> {
  /** `main` has the workflows and all that needs only a network. `sandbox` needs git, a sandbox or a cluster. */
  only?: 'main' | 'sandbox';
  slots: number;
  /** Ends it once it has had nothing to do for this long. */
  idleMs?: number;
  /** Makes it hand its work over and end. */
  signal: AbortSignal;
  onReady?(queues: string[]): void;
}

export async function host(services: Services, options: HostOptions): Promise<void> {
  const { only, slots, idleMs, signal, graceMs, version } = options;
  const { main, machine } = sharedRouting(services.env);
  const queues: QueueOptions[] = [
    ...(only === 'sandbox' ? [] : [{ name: main, slots, workflows: true }]),
    ...(only === 'main' ? [] : [{ name: machine, slots, workflows: false }]),
  ];
  const names = queues.map(({ name }) => name);
  await sweepScratch(services);
  return withTemporal(services, (temporal) =>
    withWorker(services, temporal, { queues, graceMs, version }, async (worker) => {
      options.onReady?.(names);
      if (idleMs !== undefined) await untilIdle(worker, idleMs, () => hasBacklog(temporal, names), signal);
      else if (!signal.aborted) await once(signal, 'abort');
    }),
  );
}

async function untilIdle(
  worker: RunningWorker,
  idleMs: number,
  isWanted: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<void> {
  const isIdle = () => worker.idleMs() >= idleMs;
  while (!signal.aborted) {
    if (isIdle() && !(await isWanted()) && isIdle()) return;
    await sleep(Math.min(idleMs, 1000), undefined, { signal }).catch(() => undefined);
  }
}

/** A slow machine can be idle for a while with tasks still on their way to it. */
async function hasBacklog({ client, namespace }: Temporal, queues: string[]): Promise<boolean> {
  const asked = queues.flatMap((name) =>
    Object.values(queueTypes).map((taskQueueType) =>
      client.workflowService.describeTaskQueue({
        namespace,
        taskQueue: { name },
        taskQueueType,
        reportStats: true,
      }),
    ),
  );
  return (await Promise.all(asked)).some(({ stats }) => Number(stats?.approximateBacklogCount) > 0);
}

/** How long steps may go on once a worker must end. It should outlast one model call. */
export function graceOf(env: Env, usual: string): number {
  return durationMs(env.RETRIAL_GRACE || usual, 'RETRIAL_GRACE');
}

/** The Worker Deployment Version that the environment names, if it names one. */
export function versionOf(env: Env): WorkerOptions['version'] {
  if (!env.RETRIAL_BUILD_ID) return undefined;
  return { deploymentName: env.RETRIAL_DEPLOYMENT || 'retrial', buildId: env.RETRIAL_BUILD_ID };
}
