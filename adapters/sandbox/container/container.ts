import { cp, mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { ContainerSetting } from '../../../domain/suite/sandbox.js';
import type { Services } from '../../services.js';
import { clearMountPoints, copyInto, type Folders, mountPoints, withFolders } from '../folders.js';
import { LocalSandbox } from '../local-sandbox.js';
import { hiddenIn, inside, mountedPath, ownMounts, resolveMounts, systemPath } from '../mounts.js';
import type { Mount, Sandbox, SandboxProvider, StartOptions } from '../sandbox.js';
import { scratchOf } from '../scratch.js';
import { ContainerCli, mountFlag } from './container-cli.js';
import { type Image, projectIn } from './image.js';
import { ContainerInstance } from './instance.js';
import { checkLimits, limitFlags } from './limits.js';
import { findImage, type WantedImage, waitOutRateLimit } from './pull.js';

export class Containers implements SandboxProvider {
  readonly name: string;
  #areLimitsChecked = false;
  /** Attempts that start together share one pull. A tag that moves is noticed soon after. */
  readonly #images = new LRUCache<string, Image, WantedImage>({
    max: 1000,
    ttl: 10_000,
    fetchMethod: (_key, _stale, { context }) => findImage(context, this.cli, this.services),
  });

  private constructor(
    private readonly cli: ContainerCli,
    private readonly setting: ContainerSetting,
    private readonly services: Services,
  ) {
    this.name = setting.engine;
  }

  /** Throws unless the engine answers. */
  static async open(setting: ContainerSetting, services: Services): Promise<Containers> {
    return new Containers(await ContainerCli.connect(setting.engine, services.env), setting, services);
  }

  async start(options: StartOptions): Promise<Sandbox> {
    const { cli, setting, services } = this;
    const { base } = options;
    const wanted = { name: options.image ?? setting.image, platform: options.platform ?? setting.platform };
    // Each attempt waits by itself, so that its cancel ends its own wait and no other.
    const image = await waitOutRateLimit(
      () => this.#images.forceFetch(JSON.stringify(wanted), { context: wanted }),
      options,
    );
    // Each sandbox pulls the relay's image for itself, so that one attempt's cancel fails no other.
    let relayImageId: string | undefined;
    const relayImage = async (signal?: AbortSignal): Promise<string> => {
      const find = () => findImage({ name: setting.relayImage }, cli, services, signal);
      relayImageId ??= (await waitOutRateLimit(find, { signal, progress: options.progress })).id;
      return relayImageId;
    };
    if (options.forwards) await relayImage(options.signal);
    const project = await projectIn(image, cli, services);
    const workdir = project?.path ?? '/workspace';

    const sandbox = await withFolders(scratchOf(services), async (folders) => {
      if (base) await copyInto(folders.files, base);
      if (base && project) {
        const asTheyAre = { preserveTimestamps: true, verbatimSymlinks: true };
        await cp(project.products, folders.files, { recursive: true, force: false, ...asTheyAre });
      }
      if (options.home) await copyInto(folders.home, options.home);
      const network = `--network=${options.network ? 'host' : 'none'}`;
      const boot = async (declared: Mount[], signal?: AbortSignal) => {
        const mounts = await this.prepareMounts(folders, workdir, declared);
        const flags = [network, ...limitFlags(setting), ...mounts.map(mountFlag)];
        const PATH = [...mountedPath(declared), ...(image.env.PATH ? [image.env.PATH] : systemPath)].join(
          ':',
        );
        const env = { ...image.env, PATH, HOME: inside.home, USER: 'agent', TMPDIR: '/tmp' };
        return ContainerInstance.boot(cli, { image: image.id, flags, env, relayImage }, signal);
      };
      return new LocalSandbox(folders, { workdir, boot }, options);
    });
    try {
      if (!this.#areLimitsChecked) await checkLimits(setting, sandbox);
    } catch (error) {
      await sandbox.stop();
      throw error;
    }
    this.#areLimitsChecked = true;
    return sandbox;
  }

  private async prepareMounts(folders: Folders, workdir: string, declared: Mount[]): Promise<Mount[]> {
    const own = ownMounts(folders, workdir);
    const mounts = await resolveMounts(declared);
    await clearMountPoints(own, mounts);
    // A daemon would make them as root, and the worker could not remove them.
    for (const { path, source } of mountPoints(own, mounts)) {
      const isFolder = (await stat(source)).isDirectory();
      await mkdir(isFolder ? path : dirname(path), { recursive: true });
      if (!isFolder) await writeFile(path, '', { flag: 'a' });
    }
    const empty = join(folders.root, 'empty');
    await mkdir(empty, { recursive: true });
    const hidden = hiddenIn(mounts, [this.services.home, this.services.store.location]);
    return [...own, ...mounts, ...hidden.map((target) => ({ source: empty, target }))];
  }
}
