import { setTimeout as sleep } from 'node:timers/promises';
import type { Services } from '../../../../adapters/services.js';
import { withTemporal } from '../../../../adapters/temporal/connection.js';
import { privateRouting, sharedRouting } from '../../../../adapters/temporal/queues.js';
import { throughRestarts } from '../../../../adapters/temporal/through-restarts.js';
import type { ImportFault, ImportInput, ImportJob } from '../../run/import/job.js';

const lookEveryMs = 1000;

/** Takes one batch's workflow to its end. `look` is called while it runs, and once more when it has ended. */
export type RunBatch = (job: ImportJob, look: () => Promise<void>) => Promise<ImportFault[]>;

interface Hosting {
  id: string;
  runsHere: boolean;
  concurrency: number;
  signal?: AbortSignal;
}

/** Lends `use` a way to run batches, on a worker in this process or on a cluster's workers. */
export function withBatches<T>(
  services: Services,
  { id, runsHere, concurrency, signal = new AbortController().signal }: Hosting,
  use: (runBatch: RunBatch) => Promise<T>,
): Promise<T> {
  const workflowId = `import/${id}`;
  const routing = runsHere ? privateRouting(services.env, workflowId) : sharedRouting(services.env);
  return withTemporal(services, async (temporal) => {
    const { client } = temporal;
    const runBatch: RunBatch = async (job, look) => {
      const commits = job.candidates.map(({ testCase }) => testCase.id);
      const input: ImportInput = { job: await services.blobs.putJson(job), commits, concurrency, routing };
      const workflow = await throughRestarts(client, signal, () =>
        client.workflow.start('importCommits', {
          workflowId,
          // One that was interrupted has left its work in the store, where this one finds it.
          workflowIdConflictPolicy: 'TERMINATE_EXISTING',
          taskQueue: routing.main,
          args: [input],
          staticSummary: `${job.suite.name}: ${commits.length} commits`,
        }),
      );
      const ended: Promise<ImportFault[]> = throughRestarts(client, signal, () => workflow.result());
      for (;;) {
        const faults = await Promise.race([ended, sleep(lookEveryMs)]);
        await look();
        if (faults) return faults;
      }
    };
    if (!runsHere) return use(runBatch);
    const { withWorker } = await import('../../../../workers/worker.js');
    const queues = [{ name: routing.main, slots: concurrency, workflows: true }];
    return withWorker(services, temporal, { queues, graceMs: 1000 }, () => use(runBatch));
  });
}
