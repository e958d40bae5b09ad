import { mkdir, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { requireProgram } from '../../programs/programs.js';
import type { Services } from '../../services.js';
import { withFolders } from '../folders.js';
import type { Sandbox, Workspace, WorkspaceOptions } from '../sandbox.js';
import { scratchOf, withScratch } from '../scratch.js';
import { BubblewrapWorkspace } from './workspace.js';

/** Installed globally, the bundled suites and their answers lie under /usr. */
const bundledCases = fileURLToPath(new URL('../../../../cases', import.meta.url));

export class Bubblewrap implements Sandbox {
  readonly name = 'bubblewrap';
  /** Whether overlays work here. They need bwrap 0.11, Linux 5.11 and a file system that can hold one. */
  overlays = true;

  private constructor(
    private readonly bwrap: string,
    private readonly services: Services,
  ) {}

  /** Throws unless a command really runs. */
  static async start(services: Services): Promise<Bubblewrap> {
    if (process.platform !== 'linux') throw new Error('it needs Linux');
    const sandbox = new Bubblewrap(await requireProgram('bwrap', services.env), services);
    await withScratch(scratchOf(services), async (base) => {
      await mkdir(join(base, 'folder'));
      await writeFile(join(base, 'folder/file'), '');
      await sandbox.probe(base).catch(() => {
        sandbox.overlays = false;
        return sandbox.probe(base);
      });
    });
    return sandbox;
  }

  open({ base, copy, mounts = [], hide = [] }: WorkspaceOptions): Promise<Workspace> {
    const { home, store } = this.services;
    const hidden = {
      always: [home, store.location],
      unlessMounted: [...hide, process.cwd(), homedir(), tmpdir(), bundledCases],
    };
    const overlay = this.overlays && base !== undefined && !copy;
    return withFolders(scratchOf(this.services), (folders) =>
      BubblewrapWorkspace.open(folders, { bwrap: this.bwrap, base, overlay, mounts, hidden }),
    );
  }

  /** Replacing a folder is what fails on an overlay that mounts but has no extended attributes. */
  private async probe(base: string): Promise<void> {
    const workspace = await this.open({ base });
    try {
      const script = 'rm -r folder && mkdir folder && test ! -e folder/file';
      const { code, stderr } = await workspace.exec({ argv: ['sh', '-c', script] });
      if (code !== 0) throw new Error(stderr.trim());
    } finally {
      await workspace.close();
    }
  }
}
