/** HTTP requests from inside a sandbox's network: HTTP/2 over the standard streams of a container that makes them. */
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:http2';
import { Duplex, type Readable } from 'node:stream';
import type { ImageSandbox } from '../image-sandbox.js';

const program = `
const { Duplex, Readable, promises: { pipeline } } = require('node:stream');
const { buffer } = require('node:stream/consumers');
require('node:http2').createServer(async (request, response) => {
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  try {
    const { url, ...init } = JSON.parse(decodeURIComponent(request.headers.request));
    const body = await buffer(request);
    const reply = await fetch(url, { ...init, body: body.length > 0 ? body : undefined, signal: gone.signal });
    response.writeHead(200, { reply: encodeURIComponent(JSON.stringify({ status: reply.status, headers: [...reply.headers] })) });
    await pipeline(Readable.from(reply.body ?? []), response);
  } catch (error) {
    if (!response.headersSent) response.writeHead(502, { failure: encodeURIComponent(error.cause?.message || error.cause?.code || error.message) }).end();
  }
}).emit('connection', Duplex.from({ readable: process.stdin, writable: process.stdout }));
process.stdin.on('end', () => process.exit());
process.stderr.write('ready\\n');`;

export const fetcherArgs = ['-e', program];

const statusesWithNoBody = [204, 205, 304];

/** `child` runs Node with `fetcherArgs`. */
export function fetchThrough(child: ChildProcess): ImageSandbox['fetch'] {
  const ignore = () => undefined;
  const stdio = Duplex.from({ readable: child.stdout as Readable, writable: child.stdin }).on(
    'error',
    ignore,
  );
  const session = connect('http://sandbox', { createConnection: () => stdio }).on('error', ignore);
  return async (url, init) => {
    const request = new Request(url, init);
    const body = Buffer.from(await request.arrayBuffer());
    const asked = { url: request.url, method: request.method, headers: [...request.headers] };
    const stream = session.request(
      { ':method': 'POST', ':path': '/', request: encodeURIComponent(JSON.stringify(asked)) },
      { signal: init?.signal ?? undefined },
    );
    const [{ reply, failure }] = await once(stream.on('error', ignore).end(body), 'response');
    if (!reply) throw new Error(decodeURIComponent(failure));
    const { status, headers } = JSON.parse(decodeURIComponent(reply));
    return new Response(statusesWithNoBody.includes(status) ? null : ReadableStream.from(stream), {
      status,
      headers,
    });
  };
}
