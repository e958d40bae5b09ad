import type { Env } from '../../domain/env.js';
import type { Routing } from '../../domain/orchestration/contract.js';
import { InputError } from '../../domain/problems.js';
import { duration, toMs } from '../../domain/suite/fields.js';
import type { Temporal } from './connection.js';
import { isKnownDead } from './identity.js';

const privatePrefix = 'retrial-run-';
/** A live worker renews its long poll every minute. Temporal remembers a dead one for five. */
const pollerLifeMs = 90_000;
export const queueTypes = { workflow: 1, activity: 2 };

function heartbeatMs(env: Env): number {
  const parsed = duration.safeParse(env.RETRIAL_HEARTBEAT_TIMEOUT || '30s');
  if (!parsed.success || toMs(parsed.data) < 3000) {
    throw new InputError('RETRIAL_HEARTBEAT_TIMEOUT must be a duration of 3s or more, such as 30s.');
  }
  return toMs(parsed.data);
}

export function machineQueueOf(sharedQueue: string): string {
  return `${sharedQueue}-sandbox`;
}

/** The queues that `retrial worker` serves. */
export function sharedRouting(env: Env): Routing {
  const main = env.RETRIAL_TASK_QUEUE || 'retrial';
  return { main, machine: machineQueueOf(main), heartbeatMs: heartbeatMs(env) };
}

/**
 * The queue of a run that a command works on itself. Having its own means that the command never
 * takes work that needs another's keys, and that an interrupted run spends nothing until resumed.
 */
export function privateRouting(env: Env, name: string): Routing {
  return { main: privatePrefix + name, machine: privatePrefix + name, heartbeatMs: heartbeatMs(env) };
}

export function isPrivate(queue: string): boolean {
  return queue.startsWith(privatePrefix);
}

export async function hasWorker(
  { client, namespace }: Temporal,
  queue: string,
  type: keyof typeof queueTypes = 'workflow',
): Promise<boolean> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace,
    taskQueue: { name: queue },
    taskQueueType: queueTypes[type],
  });
  return pollers.some(
    ({ identity, lastAccessTime }) =>
      !isKnownDead(identity ?? '') && Date.now() - Number(lastAccessTime?.seconds) * 1000 < pollerLifeMs,
  );
}
