import { type ChildProcess, fork } from 'node:child_process';
import { on } from 'node:events';
import pLimit from 'p-limit';
import { distFile } from '../../../../../adapters/programs/dist.js';
import { Fault } from '../../../../../domain/orchestration/faults.js';
import { messageOf } from '../../../../../domain/problems.js';
import { toMs } from '../../../../../domain/suite/fields.js';
import { QueryError } from '../source.js';
import { queryCanceled, type SqlConnection } from './read-only.js';

/** It holds some hundreds of megabytes, which a long-running worker should get back. */
const idleMs = 120_000;

export interface Script {
  name: string;
  sql: string;
}

/** PostgreSQL in WebAssembly, filled from scripts. It starts at first use, and again after a query is ended. */
export function pgliteEngine(scripts: Script[], timeout: string): SqlConnection {
  const turn = pLimit(1);
  let current: ChildProcess | undefined;
  /** Scripts that failed once fail every time, and each start takes a second. */
  let unfillable: Fault | undefined;

  function discard(): void {
    current?.kill('SIGKILL');
    current = undefined;
  }

  const idle = setTimeout(() => turn(discard), idleMs).unref();

  async function run(statement: string): Promise<string[]> {
    // The transaction ended with its process, so there is nothing left to roll back.
    if (!current) return [];
    const signal = AbortSignal.timeout(toMs(timeout));
    try {
      return await ask(current, statement, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      discard();
      throw Object.assign(new Error('The statement timed out'), { code: queryCanceled, severity: 'ERROR' });
    }
  }

  return {
    session: (work, signal) =>
      turn(async () => {
        signal.throwIfAborted();
        if (unfillable) throw unfillable;
        current ??= await start(scripts).catch((error: unknown) => {
          if (error instanceof Fault && error.kind === 'permanent') unfillable = error;
          throw error;
        });
        current.channel?.ref();
        try {
          return await work(run);
        } catch (error) {
          if (!(error instanceof QueryError)) discard();
          throw error;
        } finally {
          current?.channel?.unref();
          idle.refresh();
        }
      }),
  };
}

async function start(scripts: Script[]): Promise<ChildProcess> {
  // Detached, so that Ctrl-C in a terminal cannot fail a query before its attempt is told to stop.
  const child = fork(new URL('./pglite-process.mjs', import.meta.url), {
    detached: true,
    env: {},
    execArgv: [],
    stdio: 'ignore',
  });
  child.unref();
  try {
    await ask(child, { scripts, empty: distFile('pglite-empty.tar.gz') });
    return child;
  } catch (error) {
    child.kill('SIGKILL');
    if (error instanceof Fault) throw error;
    throw new Fault('permanent', `sources.database could not be filled: ${messageOf(error)}`);
  }
}

async function ask(child: ChildProcess, message: string | object, signal?: AbortSignal): Promise<string[]> {
  if (child.connected) {
    const replies = on(child, 'message', { signal, close: ['disconnect'] });
    child.send(message);
    for await (const [{ rows, error }] of replies) {
      if (error) throw Object.assign(new Error(), error);
      return rows;
    }
  }
  throw new Fault('infrastructure', 'The process of sources.database has died');
}
