/**
 * The journals of model work that is no run, such as an import. They are laid out as a run's are, but under a root of
 * their own, where nothing takes them for runs.
 */
import pMap from 'p-map';
import type { AttemptRef } from '../../domain/orchestration/attempt-ref.js';
import { totalsOf } from '../../domain/trace/totals.js';
import { addUsage, noUsage, type Usage } from '../../domain/trace/usage.js';
import { throughStoreOutages } from '../outages.js';
import type { Services } from '../services.js';
import { readTrace } from './journal.js';
import { keys } from './keys.js';
import { openStore } from './open-store.js';
import { unlessDamaged } from './records.js';
import type { Store } from './store.js';

/** Few, since each journal's events are themselves read many at once. */
const journalsAtOnce = 8;

const opened = new WeakMap<Store, Map<string, Promise<Store>>>();

export function sideJournals({ store, env }: Services, root: string): Promise<Store> {
  const byRoot = opened.get(store) ?? new Map<string, Promise<Store>>();
  const journals = byRoot.get(root) ?? openStore(`${store.location}/${root}`, env);
  opened.set(store, byRoot.set(root, journals));
  return journals;
}

/**
 * All that these journals bill, with no price if one is damaged. Ask when the work has ended, and not as each step does:
 * a try that was given up for dead can leave its bill long after another has finished the step.
 */
export async function billedIn(
  journals: Store,
  refs: readonly AttemptRef[],
  signal: AbortSignal | undefined,
): Promise<Usage> {
  const usageOf = async (ref: AttemptRef): Promise<Usage> => {
    const trace = await throughStoreOutages(() => readTrace(journals, ref), signal).catch(unlessDamaged);
    if (!trace) return { ...noUsage, usd: null };
    const { agent, judge } = totalsOf(trace);
    return addUsage(agent, judge);
  };
  // One change that was committed twice has one journal.
  const distinct = new Map(refs.map((ref) => [keys.journal(ref), ref])).values();
  return (await pMap(distinct, usageOf, { concurrency: journalsAtOnce, signal })).reduce(addUsage, noUsage);
}
