import { expect, it } from 'vitest';
import { workloads } from '../../../domain/cluster/workloads.js';
import { unsettledWorkloads } from '../../../kinds/ops/run/unsettled.js';

const at = (seconds) => new Date(seconds * 1000).toISOString();
const metadata = { name: 'a', namespace: 'n', creationTimestamp: at(0), generation: 2 };
const pod = (status, more = {}) => ({ kind: 'Pod', metadata, spec: { nodeName: 'node' }, status, ...more });
const ready = { conditions: [{ type: 'Ready', status: 'True' }] };
const waiting = (reason, lastState?) =>
  pod({ containerStatuses: [{ ready: false, state: { waiting: { reason } }, lastState }] });
const crashedAt = (seconds) =>
  waiting('CrashLoopBackOff', { terminated: { exitCode: 1, startedAt: at(seconds) } });
const deployment = (status) => ({
  ...{ kind: 'Deployment', metadata, spec: { replicas: 2 } },
  status: { observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2, ...status },
});

/** The agent stopped at 100 s. */
const moves = (items, now = 130, hasNode = true) =>
  unsettledWorkloads(workloads.parse({ items }), { now: now * 1000, since: 100_000, hasNode }).length > 0;

it.each([
  ['a finished rollout', [deployment({}), pod(ready)], false],
  ['a change that its controller has not seen', [deployment({ observedGeneration: 1 })], true],
  ['a rollout between two steps', [deployment({ updatedReplicas: 1 }), pod(ready)], true],
  [
    'an old pod that is still going',
    [pod(ready, { metadata: { ...metadata, deletionTimestamp: at(99) } })],
    true,
  ],
  ['a container being made', [waiting('ContainerCreating')], true],
  ['a crash loop that has not tried the fix yet', [crashedAt(90)], true],
  ['a crash loop that has', [deployment({ availableReplicas: 0 }), crashedAt(110)], false],
  [
    'an image that cannot be pulled',
    [deployment({ availableReplicas: 0 }), waiting('ImagePullBackOff')],
    false,
  ],
  ["a job's finished pod", [pod({ phase: 'Succeeded' })], false],
])('knows whether to wait for %s', (_, items, expected) => {
  expect(moves(items)).toBe(expected);
});

it('gives an unscheduled pod time to be scheduled, unless there is no node', () => {
  const items = [pod({ phase: 'Pending' }, { spec: {} })];
  expect([moves(items, 105), moves(items, 130), moves(items, 105, false)]).toEqual([true, false, false]);
});
