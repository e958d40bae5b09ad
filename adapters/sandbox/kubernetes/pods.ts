import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fault } from '../../../domain/orchestration/faults.js';
import { toMs } from '../../../domain/suite/fields.js';
import type { PodSetting } from '../../../domain/suite/sandbox.js';
import { distFile } from '../../programs/dist.js';
import type { Services } from '../../services.js';
import { didNotStart } from '../instance.js';
import type { Sandbox, SandboxProvider, StartOptions } from '../sandbox.js';
import { type Cluster, connectToCluster } from './cluster.js';
import { Helper } from './helper-client.js';
import { folders, workdir } from './layout.js';
import { jobManifest } from './manifest.js';
import { Pod } from './pod.js';
import { cannotMount, PodSandbox } from './pod-sandbox.js';

/** A network plugin may apply a policy some seconds after the pod has started. */
const policyProbes = 10;

/** Prints the image's working folder if it holds a project, by the rule in container/image.ts. */
const findProject = `case $PWD in / | ${workdir}) exit 0 ;; esac
for entry in *; do [ -f "$entry" ] && found=yes; done
if [ -e .git ] || [ "$found" ]; then pwd; fi`;

const script = (name: string) => readFile(new URL(`../scripts/${name}`, import.meta.url));

export class Pods implements SandboxProvider {
  readonly name = 'kubernetes';

  private constructor(
    private readonly cluster: Cluster,
    private readonly setting: PodSetting,
  ) {}

  static async open(setting: PodSetting, { env }: Services): Promise<Pods> {
    return new Pods(await connectToCluster(setting, env), setting);
  }

  /** The pod is running when this resolves, so that the wait for a node and an image takes none of an agent's time. */
  async start(options: StartOptions): Promise<Sandbox> {
    const { cluster, setting } = this;
    const [mount] = options.mounts ?? [];
    if (mount) throw cannotMount(mount.source);
    const name = `retrial-${randomBytes(8).toString('hex')}`;
    const sources = {
      init: String(await script('init.sh')),
      helper: await readFile(distFile('adapters/sandbox/kubernetes/helper.cjs'), 'utf8'),
    };
    const pod = new Pod(cluster, name);
    let helper: Helper | undefined;
    const hangUp = () => helper?.close();
    options.signal?.addEventListener('abort', hangUp);
    try {
      await pod.create(jobManifest(name, setting, options, sources), toMs(setting.startTimeout), options);
      helper = new Helper(pod.exec('relay', ['node', '-e', 'eval(process.env.HELPER)']));
      await Promise.all([
        fill(helper, options),
        options.network || this.#checkNoNetwork(helper),
        options.base && refuseProject(pod, options.image ?? setting.image),
      ]);
      return new PodSandbox({ pod, helper });
    } catch (error) {
      hangUp();
      await pod.delete();
      options.signal?.throwIfAborted();
      throw error;
    } finally {
      options.signal?.removeEventListener('abort', hangUp);
    }
  }

  /** A cluster accepts a NetworkPolicy whether or not anything enforces it, so each pod is tested before it runs a command. */
  async #checkNoNetwork(helper: Helper): Promise<void> {
    if (this.setting.denyNetwork === 'interface') {
      const up = await helper.call('interfacesUp');
      if (up.length === 0) return;
      throw new Fault(
        'permanent',
        `The pod's interface ${up.join(', ')} is still up. Try denyNetwork: policy.`,
      );
    }
    for (let probe = 1; ; probe++) {
      const reached = await helper.call('serversReached');
      if (reached.length === 0) return;
      if (probe === policyProbes) {
        const what = `The cluster does not enforce the NetworkPolicy: the sandbox's pod reached ${reached.join(' and ')}`;
        throw new Fault(
          'permanent',
          `${what}. Use denyNetwork: interface, or a network plugin that enforces policies.`,
        );
      }
      await sleep(1000);
    }
  }
}

async function fill(helper: Helper, { base, home }: StartOptions): Promise<void> {
  const scripts = ['launcher.sh', 'kill-tree.sh'].map(
    async (path) => ({ path, type: 'file', content: await script(path) }) as const,
  );
  await helper.put(folders.jobs, await Promise.all(scripts));
  if (home) await helper.upload(home, folders.home);
  if (!base) return;
  await helper.upload(base, folders.base);
  await helper.call('fillWorkspace');
}

/** Tests would import the image's unfixed copy, and the agent could read its history. */
async function refuseProject(pod: Pod, image: string): Promise<void> {
  const probe = pod.exec('sandbox', ['/bin/sh', '-c', findProject]);
  const printed = text(probe.stdout);
  if ((await probe.ended) !== 0) throw didNotStart(probe.complaint);
  const folder = (await printed).trim();
  if (!folder) return;
  const what = `${image} holds a project in its WORKDIR, ${folder}, which sandbox: kubernetes cannot replace with the workspace`;
  throw new Fault(
    'permanent',
    `${what}. Use an image with only the tools, and setup, or use docker or podman.`,
  );
}
