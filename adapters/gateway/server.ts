import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Json } from '../../domain/gateway/dialect.js';
import { parsedOrText } from '../../domain/gateway/draft.js';
import type { Endpoint } from '../../domain/gateway/variables.js';
import { freePort } from '../programs/servers.js';
import type { Forward } from '../sandbox/sandbox.js';
import { makeScratch, removeScratch } from '../sandbox/scratch.js';

/** Anthropic's limit, and the largest of the providers'. */
const maxRequestBytes = 32 * 2 ** 20;
const maxConnections = 256;

/** A request that the gateway will not pass on. The agent is told why, and the trace keeps it. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
  /** Whether it carries this try's stand-in key. */
  authorised: boolean;
}

export interface Listener {
  readonly endpoint: Endpoint;
  readonly forward: Forward;
  close(): Promise<void>;
}

/** Serves one try on a unix socket, which only its own sandbox is shown, under a key of its own. */
export async function listen(serve: (exchange: Exchange) => Promise<void>): Promise<Listener> {
  const key = `retrial-${randomBytes(24).toString('hex')}`;
  // No idle limit: closing a connection just as the agent reuses it would fail the agent's call.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const url = URL.parse(request.url ?? '', 'http://gateway') ?? new URL('http://gateway');
    const authorised = carriesKey(request, url, key);
    url.searchParams.delete('key');
    void serve({ request, response, url, authorised });
  });
  server.maxConnections = maxConnections;

  // A socket's path is cut, silently, at about a hundred bytes.
  const folder = await makeScratch(Buffer.byteLength(tmpdir()) < 50 ? tmpdir() : '/tmp');
  const forward = { port: await freePort(), socket: join(folder, 'gateway') };
  await once(server.listen(forward.socket), 'listening');
  return {
    endpoint: { origin: `http://127.0.0.1:${forward.port}`, key },
    forward,
    async close() {
      server.close().closeAllConnections();
      await removeScratch(folder);
    },
  };
}

function carriesKey({ headers }: IncomingMessage, url: URL, key: string): boolean {
  const bearer = headers.authorization?.replace(/^Bearer +/i, '');
  return [bearer, headers['x-api-key'], headers['x-goog-api-key'], url.searchParams.get('key')]
    .map((offered) => Buffer.from(String(offered)))
    .some((offered) => offered.length === key.length && timingSafeEqual(offered, Buffer.from(key)));
}

export async function readJson(request: IncomingMessage): Promise<Json> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of request) {
      bytes += chunk.length;
      if (bytes <= maxRequestBytes) chunks.push(chunk);
    }
  } catch {
    throw new Refusal(400, 'The request was cut short');
  }
  if (bytes > maxRequestBytes) throw new Refusal(413, `The request is over ${maxRequestBytes / 2 ** 20} MiB`);
  const body = parsedOrText(new TextDecoder().decode(Buffer.concat(chunks)));
  if (body && typeof body === 'object' && !Array.isArray(body)) return body as Json;
  throw new Refusal(400, 'The body is not a JSON object');
}

export function sendJson(response: ServerResponse, status: number, body: object | string): void {
  if (response.headersSent) return void response.destroy();
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}
