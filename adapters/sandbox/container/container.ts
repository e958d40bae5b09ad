import { cp } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import type { ContainerSetting } from '../../../domain/suite/sandbox.js';
import type { Services } from '../../services.js';
import { copyInto, withFolders } from '../folders.js';
import type { Sandbox, Workspace, WorkspaceOptions } from '../sandbox.js';
import { scratchOf } from '../scratch.js';
import { Engine } from './engine.js';
import { findImage, type Image, projectIn } from './image.js';
import { checkLimits, limitFlags } from './limits.js';
import { ContainerWorkspace } from './workspace.js';

export class ContainerSandbox implements Sandbox {
  readonly name: string;
  #limitsHold = false;
  /** Attempts that start together share one pull. A tag that moves is noticed soon after. */
  readonly #images = new LRUCache<string, Image>({
    max: 1000,
    ttl: 10_000,
    fetchMethod: (name) => findImage(name, this.engine),
  });

  private constructor(
    private readonly engine: Engine,
    private readonly setting: ContainerSetting,
    private readonly services: Services,
  ) {
    this.name = setting.engine;
  }

  /** Throws unless the engine answers. */
  static async start(setting: ContainerSetting, services: Services): Promise<ContainerSandbox> {
    return new ContainerSandbox(await Engine.connect(setting.engine, services.env), setting, services);
  }

  async open({ base, mounts = [], image: named, forwards, signal }: WorkspaceOptions): Promise<Workspace> {
    const { engine, setting, services } = this;
    const image = await this.#images.forceFetch(named ?? setting.image);
    const relay = forwards ? await findImage(setting.relayImage, engine, signal) : undefined;
    const project = await projectIn(image, engine, services);
    return withFolders(scratchOf(services), async (folders) => {
      if (base) await copyInto(folders.files, base);
      if (base && project) {
        const asTheyAre = { preserveTimestamps: true, verbatimSymlinks: true };
        await cp(project.products, folders.files, { recursive: true, force: false, ...asTheyAre });
      }
      const workspace = new ContainerWorkspace(folders, {
        engine,
        image,
        relayImage: setting.relayImage,
        relay,
        path: project?.path ?? '/workspace',
        limits: limitFlags(setting),
        mounts,
        hidden: [services.home, services.store.location],
      });
      if (!this.#limitsHold) await checkLimits(setting, workspace);
      this.#limitsHold = true;
      return workspace;
    });
  }
}
