import { noSandbox } from '../sandbox/none.js';
import type { Command, Exit } from '../sandbox/sandbox.js';
import type { Env } from '../services.js';

/** Runs programs as the user, with the user's environment. None outlives its call, or this process. */
export interface Host {
  exec(command: Command & { cwd?: string }): Promise<Exit>;
  close(): Promise<void>;
}

export async function openHost(env: Env): Promise<Host> {
  const workspace = await noSandbox(env).open({});
  const inherited = Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );
  return {
    exec: ({ cwd = workspace.path, argv, ...command }) =>
      workspace.exec({
        ...command,
        argv: ['/bin/sh', '-c', 'cd "$0" && exec "$@"', cwd, ...argv],
        env: { ...inherited, ...command.env },
      }),
    close: () => workspace.close(),
  };
}
