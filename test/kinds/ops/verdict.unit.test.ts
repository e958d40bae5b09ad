import { describe, expect, it } from 'vitest';
import { clusterEvents, isRegistryOutage, lastingOutages } from '../../../domain/cluster/image-pulls.js';
import { showsNeedOfNode } from '../../../domain/cluster/node-need.js';
import { workloads } from '../../../domain/cluster/workloads.js';
import { afterLastCommand, gradeTask } from '../../../kinds/ops/run/verdict.js';
import { opsCase } from '../../../kinds/ops/schema/case.js';
import { callsIn } from '../../../kinds/ops/schema/cli-audit.js';

const grade = (fields, evidence) =>
  gradeTask(opsCase.parse({ kind: 'ops', id: 't', ...fields }), {
    ...{ provider: 'local', output: '', cliCalls: [], artifacts: {} },
    ...evidence,
  });
const exited = (exitCode) => ({ verifier: { exitCode, lastLine: '' } });
const answer = {
  expect: [
    { pattern: 'a+b', wanted: true },
    { pattern: '(?i)wrong', wanted: false },
  ],
};
const cli = (required) => ({ cliExpect: [{ name: 'peek', required, argvContains: ['get pod', '-o'] }] });
const called = (...argv) => ({ ...exited(0), cliCalls: [{ name: 'peek', argv, exitCode: 0 }] });

describe('a task', () => {
  it.each([
    ['its verifier passes', {}, exited(0), 'pass'],
    ['its verifier fails and it expects nothing', {}, exited(1), 'fail'],
    ['its verifier runs out of time', {}, exited(null), 'fail'],
    ['only expect is met', answer, { ...exited(1), output: 'x aab y' }, 'pass'],
    ['only the verifier passes', answer, exited(0), 'pass'],
    ['the answer also has what it must not', answer, { output: 'ab WRONG' }, 'fail'],
    ['a required CLI is not called', cli(true), exited(0), 'fail'],
    ['an optional CLI is not called', cli(false), exited(0), 'pass'],
    ['the CLI is called with other arguments', cli(true), called('get', 'pod'), 'fail'],
    ['the CLI is called as expected', cli(true), called('get', 'pods', '-ojson'), 'pass'],
  ])('where %s', (_, fields, evidence, outcome) => {
    expect(grade(fields, evidence).outcome).toBe(outcome);
  });
});

it.each([
  ['all of it', 'all of it'],
  ['Running: a\n1\n  Running: b\n2\ndone', '2\ndone'],
  ['answer\nRunning: b', ''],
])('expect looks at what follows the last command in %j', (stdout, rest) => {
  expect(afterLastCommand(stdout)).toBe(rest);
});

it('passes over what is no call in an audit', () => {
  expect(callsIn('junk\n{}\n{"name":"a","argv":[],"exitCode":0}\n')).toHaveLength(1);
});

it.each([
  ['kubectl wait --for=condition=Ready pod/a', true],
  ['kubectl -n x rollout status deploy/a', true],
  ['data=$(kubectl exec a -- cat /f)', true],
  ["kubectl get deploy a -o jsonpath='{.status.availableReplicas}'", true],
  ['[ "$phase" = "Running" ]', true],
  ['kubectl get pods | grep -q Running', true],
  ['[ "$p" = Running ]', true],
  ['kubectl get endpoints web', true],
  ['k get endpointslices -o name', true],
  ['k exec a -- true', true],
  ['$KUBECTL logs a', true],
  ['exec 2>&1; echo "Running $name, with endpoints"', false],
  ['# kubectl logs a\necho "Running" the checks', false],
  ["kubectl wait --for=jsonpath='{.status.phase}'=Active namespace a", false],
  ['kubectl wait --for=condition=AbleToScale hpa/a', false],
])('%j shows the need of a node: %s', (script, needs) => {
  expect(showsNeedOfNode(script)).toBe(needs);
});

it.each([
  ['docker.io/library/nginx:1', 'dial tcp: lookup registry-1.docker.io: no such host', true],
  ['docker.io/library/nginx:1', '429 Too Many Requests', true],
  ['docker.io/library/nginx:typo', 'not found', false],
  ['made.up/nginx:1', 'dial tcp: lookup made.up: no such host', false],
])('a failed pull of %s with "%s" is an outage: %s', (image, cause, isOutage) => {
  expect(isRegistryOutage(`failed to pull and unpack image "${image}": ${cause}`)).toBe(isOutage);
});

const happened = (second, name, reason, message) => ({
  ...{ reason, message, lastTimestamp: new Date(second * 1000).toISOString() },
  involvedObject: { namespace: 'n', name },
});
const cause = 'failed to pull and unpack image "docker.io/library/web:1": 429 Too Many Requests';
const refused = happened(5, 'a', 'Failed', `Failed to pull image "web:1": ${cause}`);
const pulled = (second, image) => happened(second, 'b', 'Pulled', `Successfully pulled image "${image}"`);

it.each([
  ['that still waits', { waiting: { reason: 'ImagePullBackOff' } }, [pulled(9, 'web:1')], 1],
  ['that has since started', { running: {} }, [], 0],
  ['that has since crashed', { waiting: { reason: 'CrashLoopBackOff' } }, [], 0],
  ['that is gone', undefined, [pulled(1, 'web:1'), pulled(9, 'other:1')], 1],
  ['that is gone, whose image came later', undefined, [pulled(9, 'web:1')], 0],
])('an outage is weighed by its pod: one %s', (_, state, others, count) => {
  const metadata = { namespace: 'n', name: 'a', creationTimestamp: new Date(0).toISOString() };
  const pod = { kind: 'Pod', metadata, spec: {}, status: { containerStatuses: [{ ready: false, state }] } };
  const events = clusterEvents.parse({ items: [refused, ...others] });
  expect(lastingOutages(events, workloads.parse({ items: state ? [pod] : [] }))).toHaveLength(count);
});
