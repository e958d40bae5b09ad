import { type ChildProcess, spawn } from 'node:child_process';
import { mkdir, readFile } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { distFile } from '../programs/dist.js';
import { waitUntil } from '../programs/servers.js';
import type { Services } from '../services.js';
import type { Endpoints } from './dev-server.js';
import { temporalProgram } from './program.js';

export type Greeting = Endpoints | { error: string };

export interface Lease extends Endpoints {
  /** Resolves once the server has stopped, where this was the last lease. */
  release(): Promise<void>;
}

/** Joins the embedded server of this RETRIAL_HOME. If no other command has started it, this does, and calls `whileStarting`. */
export async function leaseEmbeddedServer(
  { home, env }: Pick<Services, 'home' | 'env'>,
  whileStarting: () => void,
): Promise<Lease> {
  const folder = join(home, 'temporal');
  await mkdir(folder, { recursive: true });
  let keeper: ChildProcess | undefined;
  return waitUntil('the embedded Temporal server', async () => {
    const joined = await tryLease(folder);
    if (joined || (keeper && keeper.exitCode === null && keeper.signalCode === null)) return joined;
    if (keeper?.exitCode)
      throw new Error(`Could not start the embedded Temporal server. Is ${folder} writable?`);
    const args = [distFile('adapters/temporal/keeper.js'), folder, await temporalProgram(env)];
    keeper = spawn(process.execPath, args, { detached: true, stdio: 'ignore', cwd: '/' });
    keeper.unref();
    whileStarting();
  });
}

/** Joins the server only if it is already up. */
async function tryLease(folder: string): Promise<Lease | undefined> {
  const path = await readFile(join(folder, 'lease-socket'), 'utf8').catch(() => '');
  if (!path) return undefined;
  const socket = connect(path).on('error', () => undefined);
  const closed = new Promise<undefined>((resolve) => socket.once('close', () => resolve(undefined)));
  const greeting = await Promise.race([greetingOn(socket), closed]);
  if (!greeting) return undefined;
  const release = () => {
    socket.end();
    return closed;
  };
  if (!('error' in greeting)) return { ...greeting, release };
  await release();
  throw new Error(greeting.error);
}

function greetingOn(socket: Socket): Promise<Greeting> {
  return new Promise((resolve) => {
    createInterface(socket)
      .on('error', () => undefined)
      .once('line', (line) => resolve(JSON.parse(line)));
  });
}
