/** A node has no network. Its images come through the worker, from a mirror or by a tunnel to the registries. */
import { createServer } from 'node:http';
import { connect, type Socket } from 'node:net';
import { publicRegistries } from '../../../domain/cluster/image-pulls.js';
import type { Env } from '../../../domain/env.js';
import { Fault } from '../../../domain/orchestration/faults.js';
import { type Listener, listen, relay, splice } from '../../relay/relay.cjs';

/** Where containerd finds the route, on the node's loopback. */
export const imagePort = 5000;

const insideUrl = `http://127.0.0.1:${imagePort}`;

export interface ImageRoute extends Listener {
  /** For containerd. */
  env: Record<string, string>;
  /** containerd's hosts.toml, by registry. */
  hosts: Record<string, string>;
}

export async function openImageRoute(socket: string, env: Env): Promise<ImageRoute> {
  const mirror = mirrorOf(env);
  if (mirror?.protocol === 'http:') {
    return { ...(await relay({ path: socket }, addressOf(mirror))), env: {}, hosts: allFrom(insideUrl) };
  }
  const listener = await openTunnel(socket, [443, ...(mirror ? [addressOf(mirror).port] : [])]);
  return { ...listener, env: { HTTPS_PROXY: insideUrl }, hosts: mirror ? allFrom(mirror.origin) : {} };
}

function addressOf(url: URL): { host: string; port: number } {
  const port = Number(url.port || (url.protocol === 'http:' ? 80 : 443));
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port };
}

function mirrorOf({ RETRIAL_REGISTRY_MIRROR: url }: Env): URL | undefined {
  if (!url) return undefined;
  if (/^https?:\/\//.test(url) && URL.canParse(url)) return new URL(url);
  throw new Fault('permanent', 'RETRIAL_REGISTRY_MIRROR must be a URL, such as http://127.0.0.1:5000');
}

/** containerd 1.6 knows no `_default`, and ignores a file with no host table. */
function allFrom(server: string): Record<string, string> {
  return Object.fromEntries(
    [...publicRegistries, '_default'].map((name) => [name, `server = "${server}"\n[host."${server}"]\n`]),
  );
}

/** An HTTP proxy that does nothing but CONNECT to the given ports. */
function openTunnel(socket: string, ports: number[]): Promise<Listener> {
  const server = createServer((_, reply) => reply.writeHead(405).end());
  server.on('connect', ({ url }, near: Socket) => {
    const refuse = (status: string): void => void near.end(`HTTP/1.1 ${status}\r\n\r\n`);
    near.on('error', () => near.destroy());
    const target = URL.canParse(`https://${url}`) && addressOf(new URL(`https://${url}`));
    if (!target || !ports.includes(target.port)) return refuse('403 Forbidden');
    const unreachable = (): void => refuse('502 Bad Gateway');
    const far = connect(target, () => {
      near.write('HTTP/1.1 200 OK\r\n\r\n');
      splice(near, far.off('error', unreachable));
    }).on('error', unreachable);
  });
  return listen(server, { path: socket });
}
