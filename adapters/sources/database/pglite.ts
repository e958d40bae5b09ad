import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { Fault } from '../../../domain/orchestration/faults.js';
import { messageOf } from '../../../domain/problems.js';
import { toMs } from '../../../domain/suite/fields.js';
import { distFile } from '../../programs/dist.js';
import { QueryError } from '../source.js';
import { type Engine, queryCanceled } from './read-only.js';

/** It holds some hundreds of megabytes, which a long-running worker should get back. */
const idleMs = 120_000;

export interface Script {
  name: string;
  sql: string;
}

/** PostgreSQL in this process, filled from scripts. It starts at first use, and again after a query is ended. */
export function pgliteEngine(scripts: Script[], timeout: string): Engine {
  const turn = pLimit(1);
  let current: Worker | undefined;
  /** Scripts that failed once fail every time, and each start takes a second. */
  let unfillable: Fault | undefined;

  function discard(): void {
    void current?.terminate();
    current = undefined;
  }

  const idle = setTimeout(() => turn(discard), idleMs).unref();

  async function run(statement: string): Promise<string[]> {
    // The transaction ended with its thread, so there is nothing left to roll back.
    if (!current) return [];
    const signal = AbortSignal.timeout(toMs(timeout));
    current.postMessage(statement);
    try {
      return await reply(current, signal);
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
          if (error instanceof Fault) unfillable = error;
          throw error;
        });
        current.ref();
        try {
          return await work(run);
        } catch (error) {
          if (!(error instanceof QueryError)) discard();
          throw error;
        } finally {
          current?.unref();
          idle.refresh();
        }
      }),
  };
}

async function start(scripts: Script[]): Promise<Worker> {
  const workerData = { scripts, empty: distFile('pglite-empty.tar.gz') };
  const thread = new Worker(new URL('./pglite-thread.mjs', import.meta.url), { workerData });
  try {
    await reply(thread);
    return thread;
  } catch (error) {
    await thread.terminate();
    throw new Fault('permanent', `sources.database could not be filled: ${messageOf(error)}`);
  }
}

async function reply(thread: Worker, signal?: AbortSignal): Promise<string[]> {
  const [{ rows, error }] = await once(thread, 'message', { signal });
  if (error) throw Object.assign(new Error(), error);
  return rows;
}
