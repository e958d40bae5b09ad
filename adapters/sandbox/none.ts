import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import type { Env } from '../../domain/env.js';
import { Fault } from '../../domain/orchestration/faults.js';
import { copyInto, type Folders, withFolders } from './folders.js';
import { launcherArgv, withJob } from './job.js';
import { mountedPath, resolveMounts, systemPath } from './mounts.js';
import type { Command, Exit, Mount, Sandbox } from './sandbox.js';
import { removeScratch } from './scratch.js';
import { supervise } from './supervise.js';

/** Runs commands as the user, in a copy of the base. They can read and reach whatever the user can. */
export function noSandbox(env: Env): Sandbox {
  return {
    name: 'none',
    // Not under RETRIAL_HOME, where tools that search upwards would find the user's project.
    open: ({ base, mounts = [] }) =>
      withFolders(tmpdir(), async (folders) => {
        if (base) await copyInto(folders.files, base);
        return {
          path: folders.files,
          view: { wrapper: [], dir: folders.files, written: folders.files },
          exec: (command) => exec(command, folders, [...mounts, ...(command.mounts ?? [])], env),
          close: () => removeScratch(folders.root),
        };
      }),
  };
}

async function exec(command: Command, folders: Folders, mounts: Mount[], env: Env): Promise<Exit> {
  const moved = mounts.find(({ source, target = source }) => source !== target);
  if (moved) throw new Fault('permanent', `sandbox: none cannot show ${moved.source} at ${moved.target}`);
  await resolveMounts(mounts);
  const path = [...mountedPath(mounts), dirname(process.execPath), ...(env.PATH ? [env.PATH] : systemPath)];
  const setting = {
    cwd: folders.files,
    env: { PATH: path.join(':'), HOME: folders.home, TMPDIR: folders.tmp },
    forwards: command.forwards,
  };
  return withJob(folders.root, command, setting, (dir) =>
    supervise({ argv: launcherArgv(dir), confined: false }, command),
  );
}
