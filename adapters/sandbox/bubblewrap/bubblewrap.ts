import { mkdir, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onPath, requireProgram } from '../../programs/programs.js';
import type { Services } from '../../services.js';
import { clearMountPoints, copyInto, type Folders, withFolders } from '../folders.js';
import type { Instance } from '../instance.js';
import { LocalSandbox } from '../local-sandbox.js';
import { inside, mountedPath, ownMounts, resolveMounts, systemPath } from '../mounts.js';
import type { Mount, Sandbox, SandboxProvider, StartOptions } from '../sandbox.js';
import { scratchOf, withScratch } from '../scratch.js';
import { bind, fileSystem, type MountArgs, programPath } from './file-system.js';
import { BubblewrapInstance, type Programs, workdir } from './instance.js';

/** Installed globally, the bundled suites and their answers lie under /usr. */
const bundledCases = fileURLToPath(new URL('../../../../cases', import.meta.url));

export class Bubblewrap implements SandboxProvider {
  readonly name = 'bubblewrap';
  /** Whether overlays work here. They need bwrap 0.11, Linux 5.11 and a file system that can hold one. */
  overlays = true;

  private constructor(
    private readonly programs: Programs,
    private readonly services: Services,
  ) {}

  /** Throws unless a command really runs. */
  static async open(services: Services): Promise<Bubblewrap> {
    if (process.platform !== 'linux') throw new Error('it needs Linux');
    const programs = {
      bwrap: await requireProgram('bwrap', services.env),
      nsenter: utilLinux('nsenter'),
      setpriv: utilLinux('setpriv'),
      setsid: utilLinux('setsid'),
    };
    const provider = new Bubblewrap(programs, services);
    await withScratch(scratchOf(services), async (base) => {
      await mkdir(join(base, 'folder'));
      await writeFile(join(base, 'folder/file'), '');
      await provider.probe(base).catch(() => {
        provider.overlays = false;
        return provider.probe(base);
      });
    });
    return provider;
  }

  start(options: StartOptions): Promise<Sandbox> {
    const isOverlay = this.overlays && !options.copy;
    return withFolders(scratchOf(this.services), async (folders) => {
      const starts = [
        { base: options.base, upper: folders.files, target: workdir },
        { base: options.home, upper: folders.home, target: inside.home },
      ];
      const overlays: MountArgs[] = [];
      for (const { base, upper, target } of starts) {
        if (!base) continue;
        const work = `${upper}-work`;
        await (isOverlay ? mkdir(work) : copyInto(upper, base));
        if (isOverlay)
          overlays.push({ target, args: ['--overlay-src', base, '--overlay', upper, work, target] });
      }
      const boot = (mounts: Mount[]) => this.boot(folders, overlays, mounts, options);
      const backend = { workdir, isOverlay: isOverlay && options.base !== undefined, boot };
      return new LocalSandbox(folders, backend, options);
    });
  }

  private async boot(
    folders: Folders,
    overlays: MountArgs[],
    declared: Mount[],
    { hide = [], network = false }: StartOptions,
  ): Promise<Instance> {
    const own = ownMounts(folders, workdir);
    const mounts = await resolveMounts(declared);
    await clearMountPoints(own, mounts);
    const layers = own.map((mount) => overlays.find(({ target }) => target === mount.target) ?? bind(mount));
    const hidden = {
      always: [this.services.home, this.services.store.location],
      unlessMounted: [...hide, process.cwd(), homedir(), tmpdir(), bundledCases],
    };
    const PATH = [...mountedPath(declared), ...programPath()].join(':');
    const env = { PATH, HOME: inside.home, USER: 'agent', TMPDIR: '/tmp' };
    return BubblewrapInstance.boot(
      this.programs,
      await fileSystem(layers, mounts, hidden, network),
      env,
      network,
    );
  }

  /** Replacing a folder is what fails on an overlay that mounts but has no extended attributes. */
  private async probe(base: string): Promise<void> {
    const sandbox = await this.start({ base });
    try {
      const script = 'rm -r folder && mkdir folder && test ! -e folder/file';
      const { code, stderr } = await sandbox.exec({ argv: ['sh', '-c', script] });
      if (code !== 0) throw new Error(stderr.trim());
    } finally {
      await sandbox.stop();
    }
  }
}

/** From the system's folders, since `setsid` runs inside the sandbox, which sees no others. */
function utilLinux(name: string): string {
  const program = onPath(name, { PATH: systemPath.join(':') });
  if (!program) throw new Error(`it needs ${name}, from the package util-linux`);
  return program;
}
