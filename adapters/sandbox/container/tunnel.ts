import { spawn } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { createServer, type ServerHttp2Stream } from 'node:http2';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Fault } from '../../../domain/orchestration/faults.js';
import type { Forward } from '../sandbox.js';
import type { Engine } from './engine.js';

export interface Tunnel {
  engine: Engine;
  /** Any image with Node. */
  image: string;
  forwards: Forward[];
}

/**
 * Gives `use` a network whose loopback ports lead to the worker's sockets. A second container owns it, since
 * the command's image may have no Node. It speaks over the engine's standard streams, since a unix socket
 * cannot be mounted into the virtual machine that containers run in on macOS.
 */
export async function withTunnel<T>(tunnel: Tunnel, use: (network: string) => Promise<T>): Promise<T> {
  const { engine, image, forwards } = tunnel;
  const script = await readFile(new URL('tunnel.cjs', import.meta.url), 'utf8');
  const ports = forwards.map(({ port }) => String(port));
  const { name, argv } = engine.container(['--network=none'], image, ['node', '-e', script, ...ports]);
  const child = spawn(engine.program, argv.slice(1), { env: engine.env, detached: true });
  let isUp = true;
  const ended = text(child.stderr).finally(() => {
    isUp = false;
  });
  const failure = async (what: string) =>
    new Fault('infrastructure', `The sandbox ${what}: ${(await ended).trim()}`);
  const ready = new Promise<void>((resolve) => {
    createServer()
      .on('stream', (stream, { ':path': path }) => {
        const forward = forwards.find(({ port }) => path === `/${port}`);
        if (forward) lead(stream as ServerHttp2Stream, forward.socket);
        else resolve(void stream.on('error', () => undefined));
      })
      .emit(
        'connection',
        Duplex.from({ readable: child.stdout, writable: child.stdin }).on('error', () => undefined),
      );
  });
  try {
    await Promise.race([ready, ended]);
    if (!isUp) throw await failure('did not start');
    const result = await use(`container:${name}`);
    if (!isUp) throw await failure('lost its way to the gateway');
    return result;
  } finally {
    child.stdin.destroy();
    await ended;
  }
}

function lead(inner: ServerHttp2Stream, path: string): void {
  const outer = connect({ path, allowHalfOpen: true });
  inner.respond();
  inner
    .on('error', () => undefined)
    .on('close', () => outer.destroySoon())
    .pipe(outer);
  outer.on('error', () => inner.destroy()).pipe(inner);
}
