import { copyFile, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command, Exit, Forward } from './sandbox.js';
import { shellQuote } from './shell-quote.js';

/** What a sandbox decides about a command. Paths are as the command sees them. */
export interface Setting {
  cwd: string;
  env: Record<string, string>;
  /** For a relay beside the command, which the worker's own Node runs. */
  forwards?: Forward[];
  /** Where the job's folder appears, if not at its own path. */
  jobPath?: string;
}

const plainEnv = { LANG: 'C.UTF-8', TERM: 'dumb' } as const;

/**
 * Describes a command in a folder for launcher.sh. Files carry it, not arguments, so that its variables
 * show in no process list and cannot steer the sandbox's own programs.
 */
export async function withJob(
  parent: string,
  command: Command,
  setting: Setting,
  run: (dir: string) => Promise<Exit>,
): Promise<Exit> {
  if (command.signal?.aborted) return neverStarted;
  const dir = await mkdtemp(join(parent, 'job-'));
  try {
    await Promise.all([
      copyFile(new URL('launcher.sh', import.meta.url), join(dir, 'launcher.sh')),
      writeFile(join(dir, 'stdin'), command.stdin ?? ''),
      writeFile(join(dir, 'command.sh'), commandScript(command, setting)),
      setting.forwards?.length && writeRelay(dir, setting),
    ]);
    return await run(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

export const neverStarted: Exit = { code: null, killed: true, stdout: '', stderr: '', cutBytes: 0 };

export function launcherArgv(jobPath: string): string[] {
  return ['/bin/sh', join(jobPath, 'launcher.sh'), jobPath];
}

function commandScript({ argv, env }: Command, setting: Setting): string {
  const exports = Object.entries({ ...plainEnv, ...setting.env, ...env })
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `export ${name}=${shellQuote(value)}`);
  const script = [
    `cd ${shellQuote(setting.cwd)} || exit 126`,
    ...exports,
    `exec ${argv.map(shellQuote).join(' ')}`,
  ].join('\n');
  // A shell would drop the byte and run something else than was asked.
  return script.includes('\0') ? 'echo "A command cannot contain a NUL byte" >&2; exit 126' : script;
}

async function writeRelay(dir: string, { forwards, jobPath = dir }: Setting): Promise<void> {
  const argv = [process.execPath, join(jobPath, 'relay.cjs'), JSON.stringify(forwards)];
  await copyFile(new URL('relay.cjs', import.meta.url), join(dir, 'relay.cjs'));
  await writeFile(join(dir, 'relay.sh'), `exec ${argv.map(shellQuote).join(' ')}`);
}
