/** An HTTP proxy through which a sandbox with no network reaches a list of hosts, and nothing else. */
import { lookup } from 'node:dns';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { request as secureRequest } from 'node:https';
import { BlockList, connect, type LookupFunction } from 'node:net';
import { join } from 'node:path';
import { type Duplex, pipeline } from 'node:stream';
import type { Env } from '../../domain/env.js';
import { type Host, isLoopback, parseHost, ruleFor } from '../../domain/gateway/hosts.js';
import { freePort } from '../programs/servers.js';
import { proxyFor } from '../proxy.js';
import type { Forward } from '../sandbox/sandbox.js';
import { makeSocketFolder, removeScratch } from '../sandbox/scratch.js';
import { type Listener, listen, relay, splice } from './relay.cjs';

export interface HostProxy {
  /** Give a command both of these. */
  readonly forwards: Forward[];
  readonly variables: Record<string, string>;
  close(): Promise<void>;
}

export interface Visit {
  /** `host:port`. */
  address: string;
  outcome: 'reached' | 'refused' | 'unreachable';
}

interface Settings {
  hosts: readonly string[];
  /** The worker's, whose own proxy is the way on where it names one. */
  env: Env;
  onVisit?(visit: Visit): void;
}

const maxConnections = 256;
const hopByHop = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade)$/;

const workersOwn = new BlockList();
workersOwn.addSubnet('0.0.0.0', 8);
workersOwn.addSubnet('127.0.0.0', 8);
workersOwn.addSubnet('169.254.0.0', 16);
workersOwn.addSubnet('::', 127, 'ipv6');
workersOwn.addSubnet('fe80::', 10, 'ipv6');

/** `hosts` are written as `hostPattern` in domain/gateway/hosts.ts takes them. */
export async function openHostProxy(settings: Settings): Promise<HostProxy> {
  const folder = await makeSocketFolder();
  const server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (asked, response) =>
    pass(asked, response, settings),
  ).on('connect', (asked, socket, head) => tunnel(asked, socket, head, settings));
  server.maxConnections = maxConnections;
  const own = { port: await freePort(), socket: join(folder, 'proxy') };
  const forwards = [own];
  const listeners: Listener[] = [await listen(server, { path: own.socket })];

  // Clients are told to go straight to loopback addresses, where the gateway is. So a listed one is forwarded as it is.
  for (const { name, port } of settings.hosts.flatMap((each) => parseHost(each) ?? [])) {
    if (!port || !isLoopback(name) || forwards.some((each) => each.port === port)) continue;
    const socket = join(folder, String(port));
    const dial = () =>
      reporting(connect({ host: name, port, allowHalfOpen: true }), { name, port }, settings);
    listeners.push(await relay({ path: socket }, dial));
    forwards.push({ port, socket });
  }

  const [url, direct] = [`http://127.0.0.1:${own.port}`, '127.0.0.1,localhost'];
  return {
    forwards,
    variables: {
      ...{ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: direct },
      ...{ http_proxy: url, https_proxy: url, no_proxy: direct },
      NODE_USE_ENV_PROXY: '1',
    },
    async close() {
      for (const listener of listeners) listener.close();
      await removeScratch(folder);
    },
  };
}

/** Plain HTTP, which a client sends to its proxy with the whole URL. */
function pass(asked: IncomingMessage, response: ServerResponse, settings: Settings): void {
  const url = URL.parse(asked.url ?? '');
  if (url?.protocol !== 'http:')
    return void response.writeHead(400).end('Expected an http:// URL, or CONNECT.\n');
  const host = { name: url.hostname, port: Number(url.port || 80) };
  const way = wayTo(host, 'http:', settings);
  if (!way) return void response.writeHead(403).end(refusal(host, settings));
  // The Host header is the URL's, or a server that is listed could be asked for a site that is not.
  const headers = { ...endToEnd(asked), host: url.host };
  const path = url.pathname + url.search;
  const { method } = asked;
  const onward = way.proxy
    ? askProxy(way.proxy, method, url.origin + path, headers)
    : request({ ...way.direct, method, path, headers, agent: false });
  onward.on('response', (reply) => {
    report(host, 'reached', settings);
    pipeline(
      reply,
      response.writeHead(Math.max(reply.statusCode ?? 0, 100), endToEnd(reply)),
      () => undefined,
    );
  });
  onward.on('error', ({ message }) => {
    if (response.headersSent || response.closed) return void response.destroy();
    report(host, 'unreachable', settings);
    response.writeHead(502).end(`${url.host} did not answer: ${message}\n`);
  });
  response.on('close', () => onward.destroy());
  asked.pipe(onward);
}

function tunnel(asked: IncomingMessage, near: Duplex, head: Buffer, settings: Settings): void {
  near.on('error', () => undefined);
  const answer = (status: string, text = '') =>
    near.end(`HTTP/1.1 ${status}\r\nconnection: close\r\n\r\n${text}`, () => near.destroy());
  const { name, port } = parseHost(asked.url ?? '') ?? {};
  if (!name || !port || name.includes('*')) return void answer('400 Bad Request');
  const host = { name, port };
  const way = wayTo(host, 'https:', settings);
  if (!way) return void answer('403 Forbidden', refusal(host, settings));

  const opened = (far: Duplex, early?: Buffer) => {
    pending.off('error', failed).on('error', () => undefined);
    near.off('close', giveUp);
    report(host, 'reached', settings);
    near.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    if (early) near.write(early);
    far.write(head);
    splice(near, far);
  };
  const failed = () => {
    if (near.destroyed) return;
    report(host, 'unreachable', settings);
    answer('502 Bad Gateway');
  };
  const address = `${name}:${port}`;
  const viaProxy = (proxy: URL) =>
    askProxy(proxy, 'CONNECT', address, { host: address })
      .on('connect', ({ statusCode }, far, early) => {
        if (statusCode === 200) return opened(far, early);
        far.destroy();
        failed();
      })
      .end();
  const straight = () => {
    const far = connect({ ...way.direct, allowHalfOpen: true }, () => opened(far));
    return far;
  };
  const pending: NodeJS.EventEmitter & { destroy(): void } = way.proxy ? viaProxy(way.proxy) : straight();
  const giveUp = () => pending.destroy();
  pending.on('error', failed);
  near.on('close', giveUp);
}

/** Undefined for a host that is not listed. */
function wayTo(host: Required<Host>, protocol: 'http:' | 'https:', settings: Settings) {
  const rule = ruleFor(host, settings.hosts);
  if (!rule) return report(host, 'refused', settings);
  return {
    proxy: isLoopback(host.name) ? undefined : proxyFor(settings.env, protocol, host),
    direct: { host: host.name, port: host.port, lookup: rule.startsWith('*') ? lookupElsewhere : undefined },
  };
}

/** Under a wildcard the command chooses the name, which must not lead to the worker itself or to its cloud's metadata. */
const lookupElsewhere: LookupFunction = (name, options, done) =>
  lookup(name, { ...options, all: true }, (error, found = []) => {
    const [first, ...rest] = found.filter(
      ({ address, family }) => !workersOwn.check(address, family === 6 ? 'ipv6' : 'ipv4'),
    );
    if (!first) return done(error ?? new Error(`${name} leads to the worker itself`), []);
    return options.all ? done(null, [first, ...rest]) : done(null, first.address, first.family);
  });

function askProxy(proxy: URL, method: string | undefined, path: string, headers: IncomingMessage['headers']) {
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  return (proxy.protocol === 'https:' ? secureRequest : request)(proxy.origin, {
    method,
    path,
    headers: { ...headers, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) },
    servername: proxy.hostname,
    agent: false,
  });
}

function endToEnd({ headers }: IncomingMessage): IncomingMessage['headers'] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !hopByHop.test(name)));
}

function reporting(socket: Duplex, host: Required<Host>, settings: Settings): Duplex {
  const failed = () => report(host, 'unreachable', settings);
  return socket.once('error', failed).once('connect', () => {
    socket.off('error', failed);
    report(host, 'reached', settings);
  });
}

function report({ name, port }: Required<Host>, outcome: Visit['outcome'], { onVisit }: Settings): undefined {
  onVisit?.({ address: `${name}:${port}`, outcome });
}

function refusal({ name, port }: Required<Host>, { hosts }: Settings): string {
  return `${name}:${port} is not among the hosts that may be reached: ${hosts.join(', ')}\n`;
}
