import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { limits } from '../../domain/limits.js';

const mostBytes = limits.suiteFileBytes;

/** A body that is not JSON would otherwise be passed over, and the request carried out with its defaults. */
export const checkBody: MiddlewareHandler = async (c, next) => {
  const chunked = c.req.header('transfer-encoding') !== undefined;
  const stated = Number(c.req.header('content-length') ?? 0);
  if (!chunked && stated === 0) return next();
  if (!/^application\/json(; ?charset=utf-8)?$/i.test(c.req.header('content-type') ?? '')) {
    throw new HTTPException(415, {
      message: 'Send the body as JSON, with "Content-Type: application/json".',
    });
  }
  if (stated > mostBytes) throw tooLarge();
  const { url, method, headers, body } = c.req.raw;
  if (chunked && body) c.req.raw = new Request(url, { method, headers, body: await readWithinLimit(body) });
  return next();
};

async function readWithinLimit(body: ReadableStream<Uint8Array>): Promise<Buffer<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body.values({ preventCancel: true })) {
    size += chunk.length;
    if (size > mostBytes) break;
    chunks.push(chunk);
  }
  if (size <= mostBytes) return Buffer.concat(chunks);
  // The rest is thrown away as it comes. Hanging up on a client that is still sending would lose it the reply.
  body.pipeTo(new WritableStream()).catch(() => undefined);
  throw tooLarge();
}

function tooLarge(): HTTPException {
  return new HTTPException(413, {
    message: `The body is larger than the limit of ${mostBytes / 2 ** 20} MiB.`,
  });
}
