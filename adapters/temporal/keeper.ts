/**
 * The process that owns the embedded Temporal server: `node keeper.js FOLDER TEMPORAL`.
 * Each command holds a connection to it as a lease. The server runs, and is restarted if it dies,
 * until the last lease ends, which the kernel sees to even after `kill -9`.
 */
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/problems.js';
import { tryLock } from '../programs/lock.js';
import { DevServer } from './dev-server.js';
import type { Greeting } from './embedded.js';

const unclaimedMs = 60_000;
const [folder = '', program = ''] = process.argv.slice(2);

// Two servers must never open one SQLite file.
const unlock = await tryLock(join(folder, 'lock'));
if (!unlock) process.exit();

const server = DevServer.launch(program, folder);
const greeting: Promise<Greeting> = server.then(
  ({ endpoints }) => endpoints,
  (error: unknown) => ({ error: messageOf(error) }),
);
const leases = new Set<Socket>();
// A socket's path may be only 108 bytes long, which a project's folder can exceed.
const socketFolder = mkdtempSync(join(tmpdir(), 'retrial-'));

const listener = createServer({ allowHalfOpen: true }, async (lease) => {
  leases.add(lease);
  const release = () => {
    if (!leases.delete(lease)) return;
    // The last command waits for its lease to close, so that nothing outlives it.
    if (leases.size === 0) void shutDown();
    else lease.destroy();
  };
  lease.on('end', release).on('error', release).resume();
  lease.write(`${JSON.stringify(await greeting)}\n`);
});

async function shutDown(): Promise<never> {
  listener.close();
  await (await server.catch(() => undefined))?.stop();
  rmSync(socketFolder, { recursive: true, force: true });
  unlock?.();
  process.exit();
}

await once(listener.listen(join(socketFolder, 'lease')), 'listening');
writeFileSync(join(folder, 'lease-socket'), join(socketFolder, 'lease'));
await sleep(unclaimedMs);
if (leases.size === 0) await shutDown();
