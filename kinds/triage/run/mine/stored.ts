/** What mining keeps: the model's work on each thread, and what became of each thread of a job. */

import type { Services } from '../../../../adapters/services.js';
import { keys } from '../../../../adapters/store/keys.js';
import { readEach } from '../../../../adapters/store/records.js';
import { billedIn, sideJournals } from '../../../../adapters/store/side-journals.js';
import type { Store } from '../../../../adapters/store/store.js';
import { addUsage, type Usage } from '../../../../domain/trace/usage.js';
import { type MiningOutcome, miningOutcome } from './job.js';

export function putOutcome(store: Store, job: string, at: number, outcome: MiningOutcome): Promise<void> {
  return store.put(keys.miningOutcome(job, at), JSON.stringify(outcome));
}

/** In the order of the job's threads. */
export async function readOutcomes(store: Store, job: string): Promise<MiningOutcome[]> {
  return readEach(store, await store.list(keys.miningOutcomes(job)), miningOutcome);
}

export async function usageOf(
  services: Services,
  outcomes: MiningOutcome[],
  signal: AbortSignal | undefined,
): Promise<Usage> {
  const refs = outcomes.flatMap(({ journal }) => journal ?? []);
  const billed = await billedIn(await sideJournals(services, keys.mining), refs, signal);
  return outcomes.flatMap(({ journal, usage }) => (journal ? [] : usage)).reduce(addUsage, billed);
}
