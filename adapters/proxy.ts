/** Outgoing HTTP, through the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose for each address. */
import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import type { Env } from '../domain/env.js';

const dispatchers = new Map<string, Dispatcher>();

function proxiesOf(env: Env): { httpProxy: string; httpsProxy: string; noProxy: string } {
  const read = (name: string) => (env[name.toLowerCase()] || env[name] || '').trim();
  // As with curl, a proxy may be written as host:port.
  const urlIn = (name: string) => read(name).replace(/^(?!\w+:\/\/|$)/, 'http://');
  return { httpProxy: urlIn('HTTP_PROXY'), httpsProxy: urlIn('HTTPS_PROXY'), noProxy: read('NO_PROXY') };
}

export function hasProxy(env: Env): boolean {
  const { httpProxy, httpsProxy } = proxiesOf(env);
  return Boolean(httpProxy || httpsProxy);
}

/** For a connection that undici does not make. NO_PROXY is read as undici reads it. */
export function proxyFor(
  env: Env,
  protocol: 'http:' | 'https:',
  host: { name: string; port: number },
): URL | undefined {
  const { httpProxy, httpsProxy, noProxy } = proxiesOf(env);
  const proxy = (protocol === 'https:' && httpsProxy) || httpProxy;
  const isExempt = noProxy.split(/[,\s]+/).some((entry) => {
    const [name = '', port = host.port] = entry
      .toLowerCase()
      .replace(/^\*?\./, '')
      .split(':');
    return (
      entry === '*' || (name !== '' && Number(port) === host.port && `.${host.name}`.endsWith(`.${name}`))
    );
  });
  return proxy && !isExempt ? new URL(proxy) : undefined;
}

export async function dispatcherFor(env: Env, insecureTls = false): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = await import('undici');
  // Many proxies allow CONNECT to port 443 alone, so plain HTTP is forwarded and not tunnelled.
  const options = {
    ...proxiesOf(env),
    proxyTunnel: false,
    ...(insecureTls && { connect: { rejectUnauthorized: false } }),
  };
  const key = JSON.stringify(options);
  const dispatcher = dispatchers.get(key) ?? new EnvHttpProxyAgent(options);
  dispatchers.set(key, dispatcher);
  return dispatcher;
}

export function fetchFor(env: Env): typeof fetch {
  if (!hasProxy(env)) return fetch;
  return async (url, init) => fetch(url, { ...init, dispatcher: await dispatcherFor(env) } as never);
}

interface AwsRequest {
  method: string;
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  query?: Record<string, string | string[] | null>;
  headers: Record<string, string>;
  body?: string | Uint8Array | Readable;
}

/** The `requestHandler` of an AWS client. The SDK's own reads no proxy variables. */
export function awsRequestHandler(env: Env): object {
  const timeoutMs = 60_000;
  if (!hasProxy(env)) return { connectionTimeout: 10_000, socketTimeout: timeoutMs };
  return {
    async handle(request: AwsRequest, { abortSignal }: { abortSignal?: AbortSignal } = {}) {
      const { method, protocol, hostname, port, path, query = {}, body } = request;
      const { Expect: _, ...headers } = request.headers;
      const search = Object.entries(query)
        .flatMap(([name, values]) => [values].flat().map((value) => [name, value ?? '']))
        .map((pair) => pair.map(encodeURIComponent).join('='))
        .join('&');
      const reply = await (await dispatcherFor(env)).request({
        origin: `${protocol}//${hostname}${port ? `:${port}` : ''}`,
        path: search ? `${path}?${search}` : path,
        method,
        headers,
        body,
        signal: abortSignal,
        headersTimeout: timeoutMs,
        bodyTimeout: timeoutMs,
      });
      return { response: { statusCode: reply.statusCode, headers: reply.headers, body: reply.body } };
    },
  };
}
