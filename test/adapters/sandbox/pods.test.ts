import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { openSandboxProvider, sandboxProblem } from '../../../adapters/sandbox/open-sandbox.js';
import { openServices } from '../../../adapters/services.js';
import { checkSandbox } from '../../../clients/sdk/doctor/services.js';
import { lacksControlPlane, lacksNode } from '../../kinds/ops/support/cluster.js';
import { lacksPrograms } from '../../support/programs.js';
import { caseText, folderWith, refusal } from '../suite-files/load.js';
import { sandboxContract } from './contract.js';
import { podCluster } from './pod-cluster.js';
import { localAndInPods } from './pods-run.js';
import { folders, nap, sh } from './scene.js';

describe.skipIf(lacksControlPlane() || (await lacksNode()))('pods', () => {
  const folder = folders();
  let cluster;
  beforeAll(async () => {
    cluster = await podCluster();
  });
  afterAll(() => cluster?.close());

  const servicesWith = (KUBECONFIG = cluster.kubeconfig) =>
    openServices({ RETRIAL_HOME: folder(), KUBECONFIG });
  async function start(setting, options = {}, kubeconfig?) {
    const services = await servicesWith(kubeconfig);
    const provider = await openSandboxProvider({ engine: 'kubernetes', ...setting }, services, {
      trusted: false,
    });
    const sandbox = await provider.start(options);
    onTestFinished(() => sandbox.stop());
    return sandbox;
  }

  describe('the contract', () =>
    sandboxContract({
      setting: 'kubernetes',
      confines: true,
      remote: { list: () => cluster.leftovers() },
      prepare: async () => ({ KUBECONFIG: cluster.kubeconfig }),
    }));

  it("have no token, and reach the cluster's network only where that is declared", async () => {
    const api = await cluster.kubectl(['get', 'service', 'kubernetes', '-o', 'jsonpath={.spec.clusterIP}']);
    const connect = `require('net').connect(443, '${api}', () => { console.log('open'); process.exit() }).on('error', (e) => console.log(e.code))`;
    const script = 'ls /var/run/secrets /run/secrets; ip link set dev eth0 up; node -e "$CONNECT"';
    const sandboxes = await Promise.all([start({}), start({}, { network: true })]);
    const said = sandboxes.map(
      async (each) => (await sh(each, script, { env: { CONNECT: connect } })).stdout,
    );
    expect(await Promise.all(said)).toEqual(['ENETUNREACH\n', 'open\n']);
  });

  it('refuse to start where a policy is not enforced, an image is missing, or the namespace forbids them', async () => {
    await cluster.kubectl(['create', 'namespace', 'strict']);
    await cluster.kubectl(['label', 'namespace', 'strict', 'pod-security.kubernetes.io/enforce=restricted']);
    await Promise.all([
      // This pod is admitted to the strict namespace, and then found to have a network.
      expect(start({ denyNetwork: 'policy', user: 1000, namespace: 'strict' })).rejects.toThrow(
        'does not enforce',
      ),
      expect(start({ namespace: 'strict' })).rejects.toThrow('Set denyNetwork: policy'),
      expect(start({ image: 'node:absent' })).rejects.toThrow('node:absent'),
    ]);
  });

  it("a pod's loss is a fault, and never a command's failure", async () => {
    const { command, running } = nap();
    const sandbox = await start({});
    const failed = expect(sh(sandbox, command)).rejects.toMatchObject({ kind: 'infrastructure' });
    await expect.poll(running, { timeout: 60_000 }).toBe(1);
    await cluster.kubectl(['delete', 'pods', '--all', '--wait=false']);
    await failed;
  });

  it("need just the manual's rights, and doctor names one that is lacking", async () => {
    const role = /```yaml\n(apiVersion: rbac[^`]*)```/.exec(readFileSync('docs/sandbox.md', 'utf8'))[1];
    await cluster.kubectl(['create', 'serviceaccount', 'worker']);
    const token = await cluster.kubectl(['create', 'token', 'worker']);
    const config = JSON.parse(await cluster.kubectl(['config', 'view', '--raw', '-o', 'json']));
    config.users[0].user = { token: token.trim() };
    const kubeconfig = join(folder({ config: JSON.stringify(config) }), 'config');
    const doctor = async () => checkSandbox(await servicesWith(kubeconfig), 'kubernetes');
    expect(await doctor()).toMatchObject({
      status: 'failed',
      detail: expect.stringContaining('may not create jobs'),
    });

    await cluster.kubectl(['apply', '-f', '-'], role);
    await cluster.kubectl([
      'create',
      'rolebinding',
      'worker',
      '--role=retrial',
      '--serviceaccount=default:worker',
    ]);
    expect(await doctor()).toMatchObject({ status: 'ok' });
  });

  it.skipIf(lacksPrograms('temporal', 'bwrap'))(
    'a run whose worker is killed ends as a local one does',
    async () => {
      const { local, pods, podsAtKill, triedAgain } = await localAndInPods(cluster, 2, 4);
      expect(pods).toEqual(local);
      expect(
        Object.values(local)
          .map((result) => result.slice(0, 4))
          .sort(),
      ).toEqual(['fail', 'fail', 'pass', 'pass']);
      expect(Math.min(podsAtKill, triedAgain)).toBeGreaterThan(0);
    },
    600_000,
  );
});

describe('a suite with sandbox: kubernetes', () => {
  const models = { main: { provider: 'openai', model: 'gpt-5' } };
  it.each(
    [
      [
        { agent: { command: ['sh'], mounts: ['./repo'] } },
        'variants[0].agent.mounts[0]: sandbox: kubernetes has no mounts',
      ],
      [{ agent: 'codex', model: 'main' }, 'set inImage: true'],
      [
        { agent: { codex: { inImage: true } }, model: 'main', access: 'hybrid' },
        'cannot make codex search first',
      ],
      [
        { agent: 'noop' },
        'test.mounts[0]: sandbox: kubernetes has no mounts',
        'test: { command: "true", mounts: [../repo] }',
      ],
      [{ agent: 'noop' }, 'sandbox.pids', '', { engine: 'kubernetes', pids: 99 }],
    ].map(([variant, message, more = '', sandbox = 'kubernetes']) => ({ variant, message, more, sandbox })),
  )('is refused: $message', async ({ variant, message, more, sandbox }) => {
    const folder = await folderWith({
      'suite.yaml': { cases: './cases', sandbox, models, variants: [{ id: 'a', ...variant }] },
      'cases/one.yaml': caseText() + more,
    });
    expect(await refusal(folder, { runsHere: false })).toContain(message);
  });

  it('looks for no cluster where it has no kubeconfig', async () => {
    const { env } = await folderWith({}, { KUBECONFIG: '/no/such' });
    const problem = await sandboxProblem('kubernetes', await openServices(env), { trusted: false });
    expect(problem.message).toContain('there is no kubeconfig at /no/such');
  });
});
