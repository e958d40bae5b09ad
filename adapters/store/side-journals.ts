/**
 * The journals of model work that is no run, such as an import. They are laid out as a run's are, but under a root of
 * their own, where nothing takes them for runs.
 */
import pMap from 'p-map';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import { totalsOf } from '../../domain/trace/totals.js';
import { addUsage, noUsage, type Usage } from '../../domain/trace/usage.js';
import type { Services } from '../services.js';
import { readTrace } from './journal.js';
import { openStore } from './open-store.js';
import { storeConcurrency } from './records.js';
import type { Store } from './store.js';

const opened = new WeakMap<Store, Map<string, Promise<Store>>>();

export function sideJournals({ store, env }: Services, root: string): Promise<Store> {
  const byRoot = opened.get(store) ?? new Map<string, Promise<Store>>();
  const journals = byRoot.get(root) ?? openStore(`${store.location}/${root}`, env);
  opened.set(store, byRoot.set(root, journals));
  return journals;
}

/**
 * All that these journals bill. Ask when the work has ended, and not as each step does: a try that was given up for
 * dead can leave its bill long after another has finished the step.
 */
export async function billedIn(journals: Store, refs: readonly AttemptRef[]): Promise<Usage> {
  const usageOf = async (ref: AttemptRef) => {
    const { agent, judge } = totalsOf(await readTrace(journals, ref));
    return addUsage(agent, judge);
  };
  return (await pMap(refs, usageOf, { concurrency: storeConcurrency })).reduce(addUsage, noUsage);
}
