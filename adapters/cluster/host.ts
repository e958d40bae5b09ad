import type { Env } from '../../domain/env.js';
import { noSandbox } from '../sandbox/none.js';
import type { Command, Exit } from '../sandbox/sandbox.js';

type Exec = (command: Command & { cwd?: string }) => Promise<Exit>;

/** Runs programs as the user, with the user's environment. None outlives this process. */
export interface Host {
  /** Nothing that the command starts outlives the call. */
  exec: Exec;
  /** What the command leaves in the background lasts until `close`. */
  launch: Exec;
  close(): Promise<void>;
}

export async function openHost(env: Env): Promise<Host> {
  const sandbox = await noSandbox(env).start({});
  const inherited = Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );
  const launch: Exec = ({ cwd = sandbox.workdir, argv, ...command }) =>
    sandbox.exec({
      ...command,
      // A file is in sight at its own path already, and a new mount would end what `launch` left running.
      mounts: command.mounts?.filter(({ source, target = source }) => source !== target),
      argv: ['/bin/sh', '-c', 'cd "$0" && exec "$@"', cwd, ...argv],
      env: { ...inherited, ...command.env },
    });
  return {
    exec: (command) => launch({ ...command, endsItsProcesses: true }),
    launch,
    close: () => sandbox.stop(),
  };
}
