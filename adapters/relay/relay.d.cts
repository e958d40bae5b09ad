import type { ChildProcess } from 'node:child_process';
import type { Server } from 'node:net';
import type { Duplex } from 'node:stream';

export type Address = { path: string } | { host: string; port: number };

export interface Route {
  from: Address;
  to: Address;
}

export interface Listener {
  readonly address: Address;
  close(): void;
}

export interface RelayOptions {
  routes: Route[];
  /** Sends connections to the worker over standard input and output, for a relay that cannot reach `to` itself. */
  overStdio?: boolean;
  /** Exits when standard input closes, which it does when the worker dies. */
  endsWithStdin?: boolean;
}

/** Joins two connections, until either ends. */
export function splice(near: Duplex, far: Duplex): void;
/** Starts a server that drops its connections when it closes, since a Kubernetes watch would hold one for ever. */
export function listen(server: Server, address: Address): Promise<Listener>;
/** Relays inside this process. */
export function relay(from: Address, to: Address | (() => Duplex)): Promise<Listener>;
export function loopback(port: number): Address;
/** Arguments that make `node` a relay. It prints the line "ready" to stderr once it listens. */
export function relayArgs(options: RelayOptions): string[];
/** Completes the connections of a relay that was started with `overStdio`. */
export function serveOverStdio(child: Pick<ChildProcess, 'stdin' | 'stdout'>, routes: Route[]): void;
