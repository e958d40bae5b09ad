import { setTimeout as sleep } from 'node:timers/promises';
import { kubectl } from '../../../adapters/cluster/tools.js';
import { type Workload, workloadKinds, workloads } from '../../../domain/cluster/workloads.js';
import { toMs } from '../../../domain/suite/fields.js';
import { opsDefaults } from '../schema/settings.js';
import type { OpsContext } from './context.js';
import { unsettledWorkloads } from './unsettled.js';

const pauseMs = 1500;

/** Undefined where the cluster will not list them, as for a user who is kept to one namespace. */
export async function listWorkloads({
  cluster,
  services,
  signal,
}: OpsContext): Promise<Workload[] | undefined> {
  const args = ['get', workloadKinds, '--all-namespaces', '--output=json', '--request-timeout=60s'];
  const listed = await kubectl(cluster, args, { env: services.env, signal }).catch(() => undefined);
  signal.throwIfAborted();
  return listed === undefined ? undefined : workloads.parse(JSON.parse(listed));
}

/**
 * Waits until workloads have stopped changing, as they would once a correct fix has rolled out. It takes two
 * quiet checks in a row, so that endpoints catch up.
 */
export async function settle(ops: OpsContext): Promise<void> {
  const { setting, cluster, journal, signal, progress } = ops;
  const limit = setting.settle ?? opsDefaults.settle;
  const since = Date.now();
  for (let wasQuiet = false; ; await sleep(pauseMs, undefined, { signal })) {
    const items = await listWorkloads(ops);
    const moving = items
      ? unsettledWorkloads(items, { now: Date.now(), since, hasNode: !cluster.lacksNode })
      : [];
    if (moving.length === 0 && (wasQuiet || items?.length === 0)) break;
    const names = moving.slice(0, 5).join(', ');
    if (Date.now() - since > toMs(limit)) {
      if (names) await journal.append({ type: 'note', text: `Not at rest after ${limit}: ${names}` });
      break;
    }
    wasQuiet = moving.length === 0;
    progress(names ? `waiting for ${names}` : undefined);
  }
  progress(undefined);
}
