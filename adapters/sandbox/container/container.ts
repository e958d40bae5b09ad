import { cp, mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import type { ContainerSetting } from '../../../domain/suite/sandbox.js';
import type { Services } from '../../services.js';
import { clearMountPoints, copyInto, type Folders, mountPoints, withFolders } from '../folders.js';
import type { Build, ImageRunner, ImageSandbox, ImageStartOptions } from '../image-sandbox.js';
import { unlessAborted } from '../instance.js';
import { LocalSandbox } from '../local-sandbox.js';
import { hiddenIn, inside, mountedPath, ownMounts, resolveMounts, systemPath } from '../mounts.js';
import type { Mount, Sandbox, SandboxProvider, StartOptions } from '../sandbox.js';
import { scratchOf } from '../scratch.js';
import { buildImage } from './build.js';
import { ContainerCli, mountFlag } from './container-cli.js';
import { type Image, projectIn } from './image.js';
import { ImageContainers } from './image-containers.js';
import { ContainerInstance } from './instance.js';
import { checkLimits, limitFlags } from './limits.js';
import { findImage, type WantedImage, waitOutRateLimit } from './pull.js';

export class Containers implements SandboxProvider {
  readonly name: string;
  readonly images: ImageRunner = {
    prepare: async (image, options) =>
      (await (typeof image === 'string' ? this.#pull(image, options) : this.#build(image, options))).id,
    start: (options) => this.#startImage(options),
  };
  #areLimitsChecked = false;
  readonly #builds = new Map<string, LimitFunction>();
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
    const image = await this.#pull(options.image ?? setting.image, options);
    const relayImage = await this.#relayImage(options);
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
        const mounts = await this.prepareMounts(folders, ownMounts(folders, workdir), declared);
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

  /** Each attempt waits by itself, so that its cancel ends its own wait and no other. */
  #pull(name: string, options: StartOptions): Promise<Image> {
    const wanted = { name, platform: options.platform ?? this.setting.platform };
    return waitOutRateLimit(
      () => this.#images.forceFetch(JSON.stringify(wanted), { context: wanted }),
      options,
    );
  }

  /** Each sandbox pulls the relay's image for itself, so that one attempt's cancel fails no other. */
  async #relayImage(options: StartOptions): Promise<(signal?: AbortSignal) => Promise<string>> {
    const { cli, setting, services } = this;
    let id: string | undefined;
    const relayImage = async (signal?: AbortSignal): Promise<string> => {
      const find = () => findImage({ name: setting.relayImage }, cli, services, signal);
      id ??= (await waitOutRateLimit(find, { signal, progress: options.progress })).id;
      return id;
    };
    if (options.forwards) await relayImage(options.signal);
    return relayImage;
  }

  /** Builds of one image take turns: the first makes it and the others find it, unless the first was cancelled. */
  async #build(
    build: Build,
    { signal = new AbortController().signal, progress }: StartOptions,
  ): Promise<Image> {
    const { cli, setting, services } = this;
    const turns = this.#builds.get(build.key) ?? pLimit(1);
    this.#builds.set(build.key, turns);
    const find = () => {
      progress?.('preparing its image');
      return buildImage(build, setting.platform, cli, services, signal);
    };
    const image = await unlessAborted(
      turns(() => waitOutRateLimit(find, { signal, progress })),
      signal,
    );
    progress?.(undefined);
    if (!image) throw signal.reason;
    return image;
  }

  async #startImage(options: ImageStartOptions): Promise<ImageSandbox> {
    const { cli, setting, services } = this;
    const relayImage = await this.#relayImage(options);
    const limited = {
      ...setting,
      cpus: setting.cpus ?? options.limits.cpus,
      memory: setting.memory ?? options.limits.memory,
    };
    const sandbox = await withFolders(scratchOf(services), async (folders) => {
      const mounts = await this.prepareMounts(folders, [], options.mounts ?? []);
      const flags = [...limitFlags(limited), ...mounts.map(mountFlag)];
      return ImageContainers.start({ cli, folders, flags, relayImage }, options);
    });
    const nameOf = (key: string) => (key in setting ? `sandbox.${key}` : `the case's ${key}`);
    await checkLimits(limited, sandbox, nameOf).catch(async (error: unknown) => {
      await sandbox.stop();
      throw error;
    });
    return sandbox;
  }

  private async prepareMounts(folders: Folders, own: Required<Mount>[], declared: Mount[]): Promise<Mount[]> {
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
