import { mkdtemp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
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

const launcher = fileURLToPath(new URL('launch.sh', import.meta.url));

export async function openHost(env: Env): Promise<Host> {
  const workspace = await noSandbox(env).open({});
  const inherited = Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );
  const exec: Exec = ({ cwd = workspace.path, argv, ...command }) =>
    workspace.exec({
      ...command,
      argv: ['/bin/sh', '-c', 'cd "$0" && exec "$@"', cwd, ...argv],
      env: { ...inherited, ...command.env },
    });
  const stops: (() => Promise<unknown>)[] = [];

  const launch: Exec = async ({ argv, signal, ...command }) => {
    const dir = await mkdtemp(join(workspace.path, 'launched-'));
    const lifetime = new AbortController();
    const group = exec({ ...command, argv: ['/bin/sh', launcher, dir, ...argv], signal: lifetime.signal });
    let isOver = false;
    const over = group
      .catch(() => undefined)
      .then(() => {
        isOver = true;
      });
    const stop = (): Promise<unknown> => {
      lifetime.abort();
      return over;
    };
    stops.push(stop);
    let status = '';
    while (!status && !isOver && !signal?.aborted) {
      await sleep(50);
      status = await readFile(join(dir, 'status'), 'utf8').catch(() => '');
    }
    if (!status) await stop();
    const { code, killed } = status ? { code: Number(status), killed: false } : await group;
    // The log is printed through `exec`, so that it is cut to the same limit as any command's output.
    const printed = await exec({ argv: ['/bin/sh', '-c', 'cat stdout; cat stderr >&2'], cwd: dir });
    return { ...printed, code, killed };
  };

  return {
    exec,
    launch,
    async close() {
      await Promise.all(stops.map((stop) => stop()));
      await workspace.close();
    },
  };
}
