import { once } from 'node:events';
import { connect, createServer, type Server, type Socket } from 'node:net';

export type Address = { path: string } | { host: string; port: number };

export interface Listener {
  readonly address: Address;
  close(): void;
}

export function splice(near: Socket, far: Socket): void {
  near.on('error', () => far.destroy()).pipe(far);
  far.on('error', () => near.destroy()).pipe(near);
  near.once('close', () => far.destroy());
}

/** Starts a server that drops its connections when it closes: a watch would hold them for ever. */
export async function listen(server: Server, at: Address): Promise<Listener> {
  const open = new Set<Socket>();
  server.on('connection', (socket) => {
    open.add(socket);
    socket.once('close', () => open.delete(socket));
  });
  await once(server.listen(at), 'listening');
  const bound = server.address();
  return {
    address: typeof bound === 'object' && bound ? { host: bound.address, port: bound.port } : at,
    close() {
      server.close();
      for (const socket of open) socket.destroy();
    },
  };
}

export function relay(from: Address, to: Address): Promise<Listener> {
  const options = { allowHalfOpen: true, noDelay: true };
  const server = createServer(options, (near) => splice(near, connect({ ...to, ...options })));
  return listen(server, from);
}

export function addressOf(url: URL): { host: string; port: number } {
  const port = Number(url.port || (url.protocol === 'http:' ? 80 : 443));
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port };
}

export const loopback = (port: number): Address => ({ host: '127.0.0.1', port });
