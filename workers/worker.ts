import '../kinds/index.js';
import { setMaxListeners } from 'node:events';
import type { WorkerDeploymentVersion } from '@temporalio/common';
import {
  DefaultLogger,
  makeTelemetryFilterString,
  NativeConnection,
  Runtime,
  Worker,
} from '@temporalio/worker';
import { createActivities } from '../activities/index.js';
import { distFile } from '../adapters/programs/dist.js';
import type { Services } from '../adapters/services.js';
import type { Temporal } from '../adapters/temporal/connection.js';
import { workerIdentity } from '../adapters/temporal/identity.js';
import { Fault } from '../domain/orchestration/faults.js';

export interface QueueOptions {
  name: string;
  /** How many activities it runs at once. */
  slots: number;
  workflows: boolean;
}

export interface WorkerOptions {
  queues: QueueOptions[];
  /** How long steps may go on once it is asked to stop. A `loop` attempt hands over after its current step. */
  graceMs: number;
  /** With one, each workflow stays on the version of the worker that began it. */
  version?: WorkerDeploymentVersion;
}

export interface RunningWorker {
  /** Rejects if the worker fails. */
  readonly done: Promise<void>;
  /** How long it has had nothing to do. */
  idleMs(): number;
  stop(): Promise<void>;
}

let runtimeInstalled = false;

function installRuntime(debug: boolean): void {
  if (runtimeInstalled) return;
  runtimeInstalled = true;
  const level = debug ? 'INFO' : 'ERROR';
  Runtime.install({
    // The command that hosts the worker decides what a signal means.
    shutdownSignals: [],
    logger: new DefaultLogger(level),
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: level, other: level }), forward: {} },
    },
  });
}

async function startWorker(
  services: Services,
  temporal: Temporal,
  options: WorkerOptions,
): Promise<RunningWorker> {
  installRuntime(Boolean(services.env.RETRIAL_DEBUG));
  const draining = new AbortController();
  setMaxListeners(0, draining.signal);
  const activities = createActivities({ services, draining: draining.signal });
  const { version } = options;
  let lastWork = performance.now();
  const noteWork = () => {
    lastWork = performance.now();
  };
  const connection = await NativeConnection.connect(temporal.settings);
  const workers = await Promise.all(
    options.queues.map(({ name, slots, workflows }) =>
      Worker.create({
        connection,
        namespace: temporal.namespace,
        identity: workerIdentity,
        taskQueue: name,
        activities,
        interceptors: {
          activity: [() => ({ inbound: { execute: (input, next) => next(input).finally(noteWork) } })],
        },
        workerDeploymentOptions: version && {
          version,
          useWorkerVersioning: true,
          defaultVersioningBehavior: 'PINNED',
        },
        workflowBundle: workflows ? { codePath: distFile('workflow-bundle.js') } : undefined,
        maxConcurrentActivityTaskExecutions: slots,
        shutdownGraceTime: options.graceMs,
        // `activity` decides how often to send a heartbeat, so none is held back for long here.
        maxHeartbeatThrottleInterval: '1s',
        stickyQueueScheduleToStartTimeout: '2s',
      }),
    ),
  );
  const shutDown = () => {
    draining.abort(new Fault('handover', 'Its worker is shutting down'));
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  };
  const runs = workers.map((worker) => worker.run().finally(shutDown));
  const done = Promise.allSettled(runs).then(async () => {
    await connection.close();
    await Promise.all(runs);
  });
  return {
    done,
    idleMs() {
      const statuses = workers.map((worker) => worker.getStatus());
      if (statuses.some((now) => now.numInFlightActivities + now.numInFlightWorkflowActivations > 0))
        noteWork();
      return performance.now() - lastWork;
    },
    stop() {
      shutDown();
      return done;
    },
  };
}

/** Serves the queues for as long as `work` takes. */
export async function withWorker<T>(
  services: Services,
  temporal: Temporal,
  options: WorkerOptions,
  work: (worker: RunningWorker) => Promise<T>,
): Promise<T> {
  const worker = await startWorker(services, temporal, options);
  const died = worker.done.then(() =>
    Promise.reject(new Error('The worker stopped before its work was done')),
  );
  try {
    return await Promise.race([work(worker), died]);
  } finally {
    await worker.stop();
  }
}
