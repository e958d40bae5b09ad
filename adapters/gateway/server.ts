import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import type { Json } from '../../domain/gateway/dialect.js';
import { parsedOrText } from '../../domain/gateway/draft.js';
import type { Endpoint } from '../../domain/gateway/variables.js';
import { freePort } from '../programs/servers.js';
import type { Forward } from '../sandbox/sandbox.js';
import { makeSocketFolder, removeScratch } from '../sandbox/scratch.js';

/** Anthropic's limit, and the largest of the providers'. */
const maxRequestBytes = 32 * 2 ** 20;
/** For all of one try's requests that are being read, waiting or under way. */
const maxHeldBytes = 4 * maxRequestBytes;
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
  /** Reads the body, or throws a Refusal. */
  json(): Promise<Json>;
}

export interface Listener {
  readonly endpoint: Endpoint;
  readonly forward: Forward;
  close(): Promise<void>;
}

/** Serves one try on a unix socket, which only its own sandbox is shown, under a key of its own. */
export async function listen(serve: (exchange: Exchange) => Promise<void>): Promise<Listener> {
  const key = `retrial-${randomBytes(24).toString('hex')}`;
  let heldBytes = 0;
  // No idle limit: closing a connection just as the agent reuses it would fail the agent's call.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const url = URL.parse(request.url ?? '', 'http://gateway') ?? new URL('http://gateway');
    const authorised = carriesKey(request, url, key);
    url.searchParams.delete('key');
    let ownBytes = 0;
    const hold = (bytes: number): Refusal | undefined => {
      if (ownBytes + bytes > maxRequestBytes)
        return new Refusal(413, `The request is over ${maxRequestBytes / 2 ** 20} MiB`);
      if (heldBytes + bytes > maxHeldBytes) return new Refusal(429, 'Too many large requests at once');
      ownBytes += bytes;
      heldBytes += bytes;
      return undefined;
    };
    void serve({ request, response, url, authorised, json: () => readJson(request, hold) }).finally(() => {
      heldBytes -= ownBytes;
    });
  });
  server.maxConnections = maxConnections;

  const folder = await makeSocketFolder();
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

/** A refused body is read to its end all the same, since a client that is still sending reads no answer. */
async function readJson(
  request: IncomingMessage,
  hold: (bytes: number) => Refusal | undefined,
): Promise<Json> {
  const chunks: Buffer[] = [];
  let refusal: Refusal | undefined;
  try {
    for await (const chunk of request) {
      refusal ??= hold(chunk.length);
      if (!refusal) chunks.push(chunk);
    }
  } catch {
    throw new Refusal(400, 'The request was cut short');
  }
  if (refusal) throw refusal;
  const body = parsedOrText(new TextDecoder().decode(Buffer.concat(chunks)));
  if (body && typeof body === 'object' && !Array.isArray(body)) return body as Json;
  throw new Refusal(400, 'The body is not a JSON object');
}

export function sendJson(response: ServerResponse, status: number, body: object | string): void {
  if (response.headersSent) return void response.destroy();
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}
