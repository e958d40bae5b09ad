import type { Services } from '../../../adapters/services.js';
import { keys } from '../../../adapters/store/keys.js';
import { withTemporal } from '../../../adapters/temporal/connection.js';
import { privateRouting, sharedRouting } from '../../../adapters/temporal/queues.js';
import { throughRestarts } from '../../../adapters/temporal/through-restarts.js';
import { replayTimeoutMs } from '../../../domain/orchestration/replay-timeout.js';
import type { MineInput, MiningJob } from '../run/mine/job.js';

const progressEveryMs = 5000;

export interface MiningWatch {
  onProgress?(done: number, threads: number): void;
  signal?: AbortSignal;
}

/** Takes the job's workflow to its end, here or on a cluster's workers. Gives the reason if it stopped short. */
export function workOnMining(
  services: Services,
  { id, suite, model, threads }: MiningJob,
  hash: string,
  { runsHere, onProgress, signal = new AbortController().signal }: MiningWatch & { runsHere: boolean },
): Promise<string | undefined> {
  const routing = runsHere ? privateRouting(services.env, `mine/${id}`) : sharedRouting(services.env);
  const concurrency = Math.min(suite.concurrency, suite.models[model]?.concurrency ?? suite.concurrency);
  const input: MineInput = { job: hash, threads: threads.length, concurrency, routing, maxUsd: suite.maxUsd };
  const tell = async () =>
    onProgress?.((await services.store.list(keys.miningOutcomes(hash))).length, threads.length);

  return withTemporal(services, async (temporal) => {
    const { client } = temporal;
    const workflow = await client.workflow.start('mine', {
      workflowId: `mine/${id}`,
      // One that was interrupted has left its work in the journals, where this one finds it.
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
      taskQueue: routing.main,
      args: [input],
      workflowTaskTimeout: replayTimeoutMs(routing),
      staticSummary: `${suite.name}: ${threads.length} threads`,
    });
    const follow = (): Promise<string | undefined> => {
      // An outage of the store is for the activities to report.
      const ticker = setInterval(() => tell().catch(() => undefined), progressEveryMs);
      return throughRestarts(client, signal, () => workflow.result()).finally(() => clearInterval(ticker));
    };
    if (!runsHere) return follow();
    const { withWorker } = await import('../../../workers/worker.js');
    const queues = [{ name: routing.main, slots: concurrency, workflows: true }];
    return withWorker(services, temporal, { queues, graceMs: 5000 }, follow);
  });
}
