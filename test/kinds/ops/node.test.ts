import { existsSync } from 'node:fs';
import { readdir, readFile, readlink, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { waitUntil } from '../../../adapters/programs/servers.js';
import { project } from '../../support/project.js';
import { lacksControlPlane, lacksNode, testCluster } from './support/cluster.js';
import { standInRegistry } from './support/stand-in-registry.js';
import { bash, task } from './support/tasks.js';

/** The processes whose command lines name a folder, by id. */
async function processesIn(dir) {
  const ids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  const lines = await Promise.all(ids.map((id) => readFile(`/proc/${id}/cmdline`, 'utf8').catch(() => '')));
  return ids.map((id, at) => ({ id, argv: lines[at] })).filter(({ argv }) => argv.includes(dir));
}

describe.skipIf(lacksControlPlane() || (await lacksNode()))('a local cluster with a node', () => {
  let registry: Awaited<ReturnType<typeof standInRegistry>>;
  beforeAll(async () => {
    registry = await standInRegistry();
  });
  afterAll(() => registry.close());

  describe('shared by the bundled tasks', () => {
    const settings = ['kernel/panic', 'kernel/panic_on_oops', 'vm/overcommit_memory'];
    const hostSettings = () => Promise.all(settings.map((name) => readFile(`/proc/sys/${name}`, 'utf8')));
    let before: string[];
    let cluster: Awaited<ReturnType<typeof testCluster>>;
    let p: Awaited<ReturnType<typeof project>>;
    let rows: { case: string; variant: string; outcome: string; reason: string }[];

    beforeAll(async () => {
      before = await hostSettings();
      cluster = await testCluster(registry.url);
      p = await project({
        ...task('slow-rollout', {
          setup: 'kubectl delete deployment slow --ignore-not-found',
          solution: `kubectl create deployment slow --image nginx:1.27 --replicas 0
            kubectl patch deployment slow --patch '{"spec": {"minReadySeconds": 10, "replicas": 1}}'
            ./verifier.sh || echo 'too soon'`,
          verifier: `[ "$(kubectl get deployment slow -o 'jsonpath={.status.availableReplicas}')" = 1 ]`,
        }),
        'suite.yaml': {
          cases: [resolve('cases/kubernetes/tasks'), './tasks'],
          concurrency: 9,
          cluster: { provider: 'kubeconfig', kubeconfig: cluster.kubeconfig, settle: '4m' },
          variants: [
            { id: 'ceiling', agent: 'reference' },
            { id: 'floor', agent: 'noop' },
          ],
        },
      });
      await p.cli('run', 'suite.yaml', '--id', 'r');
      rows = await p.rows('r');
    });
    afterAll(() => Promise.all([cluster.close(), p.close()]));

    it.each([
      ['ceiling', 'pass'],
      ['floor', 'fail'],
    ])('the %s of every task is a %s', (variant, outcome) => {
      const own = rows.filter((row) => row.variant === variant);
      expect(own).toHaveLength(9);
      expect(own.filter((row) => row.outcome !== outcome).map((row) => `${row.case}: ${row.reason}`)).toEqual(
        [],
      );
    });

    it('is not checked too soon: a fix that is still rolling out passes', async () => {
      const printed = (await p.trace('r', 'slow-rollout', 'ceiling')).filter(({ type }) => type === 'output');
      expect(printed.slice(-2)).toMatchObject([
        { source: 'solution', text: expect.stringContaining('too soon') },
        { source: 'verifier', exitCode: 0 },
      ]);
    });

    it("keeps the node's servers in namespaces of their own, and the machine's settings as they were", async () => {
      const all = await processesIn(dirname(cluster.kubeconfig));
      const servers = all.filter(({ argv }) => /^(kubelet|kube-proxy|containerd)\0/.test(argv));
      expect(servers).toHaveLength(3);
      for (const { id } of servers) {
        for (const name of ['user', 'mnt', 'net', 'pid', 'cgroup']) {
          expect(await readlink(`/proc/${id}/ns/${name}`)).not.toBe(await readlink(`/proc/self/ns/${name}`));
        }
        expect(await readFile(`/proc/${id}/status`, 'utf8')).not.toMatch(/^Uid:\s0\s/m);
      }
      expect(await hostSettings()).toEqual(before);
    });
  });

  it('is fresh for each try, and outlives neither a kill -9 nor a cancel', async () => {
    const p = await project({}, { RETRIAL_REGISTRY_MIRROR: registry.url });
    onTestFinished(p.close);
    const mark = join(p.dir, 'working');
    await p.write({
      agent: bash(
        `kubectl create configmap once && echo "$KUBECONFIG" > ${mark}.new && mv ${mark}.new ${mark} && sleep 600`,
      ),
      ...task('a', { verifier: 'true', node: true, cleanup: `touch ${p.dir}/cleaned` }),
    });
    const clusterInUse = async () => {
      await waitUntil('the agent', () => existsSync(mark), { timeoutMs: 280_000, everyMs: 200 });
      const dir = dirname(dirname(await readFile(mark, 'utf8')));
      await rm(mark);
      expect((await processesIn(dir)).length).toBeGreaterThan(7);
      return dir;
    };
    const patiently = { timeout: 60_000, interval: 500 };

    const flags = [
      '--agent-bin',
      './agent',
      '--output-dir',
      'out',
      '--cluster-provider',
      'local',
      '--id',
      'r',
    ];
    const running = p.cli('k8s', 'run', ...flags);
    const first = await clusterInUse();
    running.kill('SIGKILL');
    await expect.poll(() => processesIn(first), patiently).toEqual([]);

    const resumed = p.cli('resume', 'r');
    const second = await clusterInUse();
    expect(existsSync(first)).toBe(false);
    await p.cli('cancel', 'r');
    await resumed;
    await expect.poll(() => processesIn(second), patiently).toEqual([]);
    expect([existsSync(second), existsSync(join(p.dir, 'cleaned'))]).toEqual([false, true]);
  }, 600_000);
});
