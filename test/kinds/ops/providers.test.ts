/** kind and vcluster need Docker. Stand-ins record their command lines and lead to a real control plane. */
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { openCluster } from '../../../adapters/cluster/open-cluster.js';
import { requireProgram } from '../../../adapters/programs/programs.js';
import { waitUntil } from '../../../adapters/programs/servers.js';
import { userCacheDir } from '../../../adapters/services.js';
import { runFlags } from '../../../kinds/ops/commands/bench/flags.js';
import { chooseCluster } from '../../../kinds/ops/commands/choose-cluster.js';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { lacksControlPlane, testCluster } from './support/cluster.js';
import { bash, task } from './support/tasks.js';

const kind = bash(`echo "kind $*" >> "$HERE/calls"
case "$1 $2" in
  'create cluster') touch "$HERE/live/$4"; [ ! -e "$HERE/jammed" ] && cp "$REAL" "$6" ;;
  'delete cluster') [ ! -e "$HERE/stuck" ] && rm -f "$HERE/live/$4" ;;
  'get clusters') ls "$HERE/live" ;;
  'get kubeconfig') cat "$REAL" ;;
esac`);

const vcluster = bash(`echo "vcluster $*" >> "$HERE/calls"
[ "$KUBECONFIG" = "$REAL" ] || exit 1
case $1 in
  create) touch "$HERE/live/$2"; cp "$5" "$HERE/values" ;;
  delete) rm -f "$HERE/live/$2" ;;
  connect) cat "$REAL" ;;
esac`);

describe.skipIf(lacksControlPlane() || lacksPrograms('kind'))('cluster providers', () => {
  let real: Awaited<ReturnType<typeof testCluster>>;
  let p: Awaited<ReturnType<typeof project>>;
  let env: Record<string, string>;
  const live = () => readdir(join(p.dir, 'live'));
  const calls = async () => {
    const text = await readFile(join(p.dir, 'calls'), 'utf8');
    return text
      .replace(/retrial-[0-9a-f]{12}/g, 'NAME')
      .replace(/ \/\S+/g, ' FILE')
      .trim()
      .split('\n');
  };
  const open = async (setting, more = {}) => {
    const place = {
      dir: await mkdtemp(join(p.dir, 'try-')),
      folder: p.dir,
      env,
      signal: new AbortController().signal,
    };
    return openCluster(setting, { attempt: 'a', try: 1, task: 't', node: undefined, ...place, ...more });
  };

  beforeAll(async () => {
    real = await testCluster();
    p = await project({ 'bin/kind': kind, 'bin/vcluster': vcluster });
    // Leases go to a cache of the test's own, with the programs of the usual one.
    await mkdir(join(p.dir, 'cache/retrial'), { recursive: true });
    await symlink(join(userCacheDir(process.env), 'programs'), join(p.dir, 'cache/retrial/programs'));
    const own = { HERE: p.dir, REAL: real.kubeconfig, XDG_CACHE_HOME: join(p.dir, 'cache') };
    env = { ...p.env, ...own, PATH: `${p.dir}/bin:${p.env.PATH}` };
  });
  beforeEach(async () => {
    for (const name of ['calls', 'live', 'stuck', 'jammed'])
      await rm(join(p.dir, name), { recursive: true, force: true });
    await mkdir(join(p.dir, 'live'));
  });
  afterAll(() => Promise.all([real.close(), p.close()]));

  it("kind makes and deletes a cluster, and leaves the user's kubeconfig alone", async () => {
    await (await open({ provider: 'kind' })).close();
    expect(await calls()).toEqual([
      'kind create cluster --name NAME-1 --kubeconfig FILE --wait 5m',
      'kind delete cluster --name NAME-1 --kubeconfig FILE',
    ]);
    const program = await requireProgram('kind', process.env);
    for (const words of (await calls()).map((call) => call.split(' ').slice(1))) {
      // The real one parses its flags before it prints its help.
      expect((await execa(program, [...words, '--help'])).stdout).toContain('Usage:');
    }
  });

  it('a creation that fails is undone', async () => {
    await p.write({ jammed: '' });
    await expect(open({ provider: 'kind' })).rejects.toThrow(/kind create cluster .* failed/);
    expect(await live()).toEqual([]);
  });

  it('a later try removes the clusters of earlier ones, which another machine may have made', async () => {
    await (await open({ provider: 'kind' }, { try: 2 })).close();
    expect((await calls())[0]).toBe('kind delete cluster --name NAME-1 --kubeconfig FILE');
  });

  it('vcluster names its host in every call, and prepares an ingress there', async () => {
    const host = { hostContext: 'retrial', hostKubeconfig: real.kubeconfig, ingressIp: '127.0.0.1' };
    const cluster = await open({ provider: 'vcluster', ...host });
    const [name] = await live();
    const ingress = [
      'get',
      'ingress',
      name,
      '-n',
      `vcluster-${name}`,
      '-o',
      'jsonpath={.spec.rules[0].host}',
    ];
    expect(await real.kubectl(ingress)).toBe(`${name}.127.0.0.1.nip.io`);
    expect(await readFile(join(p.dir, 'values'), 'utf8')).toContain(
      `"extraSANs":["${name}.127.0.0.1.nip.io"]`,
    );
    await cluster.close();
    const where = '--namespace vcluster-NAME-1 --context retrial';
    expect(await calls()).toEqual([
      `vcluster create NAME-1 --connect=false --values FILE ${where}`,
      `vcluster connect NAME-1 --print --server https://NAME-1.127.0.0.1.nip.io ${where}`,
      `vcluster delete NAME-1 --delete-namespace --ignore-not-found ${where}`,
    ]);
    expect(await real.kubectl(['get', 'namespaces'])).not.toMatch(/vcluster\S+ +Active/);
  });

  it('two runs on a shared cluster take turns at a task', async () => {
    const shared = { provider: 'kind', name: 'kept' };
    const first = await open(shared);
    await (await open(shared, { task: 'another' })).close();
    const waiting = open(shared);
    const soon = new Promise((resolve) => setTimeout(resolve, 2000, 'still waiting'));
    expect(await Promise.race([waiting, soon])).toBe('still waiting');
    await first.close();
    await (await waiting).close();
    expect(new Set(await calls())).toEqual(new Set(['kind get kubeconfig --name kept']));
  });

  it.each([
    ['CreateIfNotExist', { provider: 'kind', name: 'k8s-ai-bench-eval' }],
    ['AlwaysCreate', { provider: 'kind', name: undefined }],
    ['DoNotCreate', { provider: 'kubeconfig', kubeconfig: '/given', isolated: 'kind' }],
  ] as const)("%s, where k8s-ai-bench's own kind cluster exists", async (policy, setting) => {
    await p.write({ 'live/k8s-ai-bench-eval': '' });
    expect(await chooseCluster(runFlags.parse({ kubeconfig: '/given' }), policy, { env })).toEqual(setting);
  });

  it('a cluster goes when its worker is killed', async () => {
    await p.write({ agent: bash('touch "$HERE/working"; sleep 600'), ...task('a', { verifier: 'true' }) });
    const running = p.cli('k8s', 'run', '--agent-bin', './agent', '--output-dir', 'out', { env });
    await waitUntil('the agent', () => existsSync(join(p.dir, 'working')), { timeoutMs: 200_000 });
    expect(await live()).toHaveLength(1);
    running.kill('SIGKILL');
    await expect.poll(live, { timeout: 60_000 }).toEqual([]);
  });

  it('a sweep removes a cluster that was left, and spares one in use', async () => {
    await p.write({ stuck: '' });
    await (await open({ provider: 'kind' }, { attempt: 'left' })).close();
    const [left] = await live();
    const inUse = await open({ provider: 'kind' });
    await rm(join(p.dir, 'stuck'));
    expect((await p.cli('k8s', 'sweep', { env })).stdout).toContain(`Removed ${left}`);
    expect(await live()).toHaveLength(1);
    await inUse.close();
  });
});
