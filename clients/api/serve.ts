import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { openServices } from '../../adapters/services.js';
import { openTemporal } from '../../adapters/temporal/connection.js';
import type { Env } from '../../domain/env.js';
import { InputError, messageOf } from '../../domain/problems.js';
import { work } from '../sdk/work.js';
import { createApp } from './app.js';
import { accessOf } from './auth.js';
import { RememberedRuns } from './finished-runs.js';

/** How long requests in flight may take once it is closing. */
const graceMs = 5000;
/** Longer than load balancers keep an idle connection, so that they never reuse one that is closing. */
const keepAliveMs = 65_000;

export interface ServeOptions {
  /** 7700 by default. 0 takes any free port. */
  port?: number;
  /** 127.0.0.1 by default. Any but a loopback address needs RETRIAL_API_TOKEN. */
  host?: string;
  /** Names that it answers to, besides localhost and addresses. */
  allowedHosts?: string[];
  /** Whether to serve the shared task queues too. By default only with the embedded engine. */
  worker?: boolean;
  env?: Env;
}

export interface ApiServer {
  url: string;
  uiUrl: string | undefined;
  /** Resolves once it has closed, and rejects if its worker fails first. */
  done: Promise<void>;
  close(): Promise<void>;
}

/** Serves the API and the dashboard, and keeps the embedded engine up for as long as it does. */
export async function serve(options: ServeOptions = {}): Promise<ApiServer> {
  const { port = 7700, host = '127.0.0.1', env = process.env } = options;
  const auth = accessOf(env, host, options.allowedHosts);
  const services = await openServices(env);
  const temporal = await openTemporal(services);
  const runsHere = options.worker ?? temporal.embedded;
  const closing = new AbortController();
  const { signal } = closing;
  const app = createApp({
    services: { ...services, runs: new RememberedRuns(services) },
    temporal,
    auth,
    runsHere,
    closing: signal,
  });
  // The worker's libraries need the real Request and Response. Node discards a refused body without hanging up.
  const listener = getRequestListener(app.fetch, {
    overrideGlobalObjects: false,
    autoCleanupIncoming: false,
  });
  const server = createServer({ keepAliveTimeout: keepAliveMs }, listener);
  await once(server.listen(port, host), 'listening').catch(async (error: unknown) => {
    await temporal.close();
    throw new InputError([{ message: messageOf(error), fix: 'Choose another with --port or --host' }]);
  });

  const { address, family, port: bound } = server.address() as AddressInfo;
  const closed = once(signal, 'abort').then(() => drain(server));
  let working: Promise<unknown> = closed;
  const ready = new Promise((onReady) => {
    if (runsHere) working = work({ signal, env, onReady });
    else onReady(undefined);
  });
  const done = working
    .finally(async () => {
      closing.abort();
      await closed;
      await temporal.close();
    })
    .then(() => undefined);
  await Promise.race([ready, done]);
  return {
    url: `http://${family === 'IPv6' ? `[${address}]` : address}:${bound}`,
    uiUrl: temporal.uiUrl,
    done,
    close() {
      closing.abort();
      return done;
    },
  };
}

async function drain(server: Server): Promise<void> {
  const cutOff = setTimeout(() => server.closeAllConnections(), graceMs);
  await once(server.close(), 'close');
  clearTimeout(cutOff);
}
