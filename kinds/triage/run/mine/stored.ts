/** What mining keeps: the model's work on each thread, and what became of each thread of a job. */

import type { Services } from '../../../../adapters/services.js';
import { keys } from '../../../../adapters/store/keys.js';
import { openStore } from '../../../../adapters/store/open-store.js';
import { readEach } from '../../../../adapters/store/records.js';
import type { Store } from '../../../../adapters/store/store.js';
import { type MiningOutcome, miningOutcome } from './job.js';

const journalStores = new WeakMap<Store, Promise<Store>>();

/** Journals are laid out as a run's are, but under a root of their own, where nothing takes them for runs. */
export function miningJournals({ store, env }: Services): Promise<Store> {
  const journals = journalStores.get(store) ?? openStore(`${store.location}/${keys.mining}`, env);
  journalStores.set(store, journals);
  return journals;
}

export function putOutcome(store: Store, job: string, at: number, outcome: MiningOutcome): Promise<void> {
  return store.put(keys.miningOutcome(job, at), JSON.stringify(outcome));
}

/** In the order of the job's threads. */
export async function readOutcomes(store: Store, job: string): Promise<MiningOutcome[]> {
  return readEach(store, await store.list(keys.miningOutcomes(job)), miningOutcome);
}
