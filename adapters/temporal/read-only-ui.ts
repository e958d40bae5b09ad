import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

const refusal = JSON.stringify({
  message: "This UI is read-only. Use Retrial's dashboard, API or commands.",
});

/**
 * Shows the dev server's UI on `port`, and passes on only the requests that read. The UI checks no token, and the
 * dashboard links to it for viewers too.
 */
export async function serveReadOnlyUi(port: number, uiPort: number): Promise<Server> {
  const server = createServer((incoming, response) => {
    if (incoming.method === 'GET' || incoming.method === 'HEAD')
      relay(incoming, response, uiPort).catch(() => response.destroy());
    else response.writeHead(403, { 'content-type': 'application/json' }).end(refusal);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server;
}

async function relay(
  { method, url: path, headers }: IncomingMessage,
  response: ServerResponse,
  port: number,
): Promise<void> {
  const outgoing = request({
    host: '127.0.0.1',
    port,
    method,
    path,
    headers: { ...headers, 'accept-encoding': 'identity' },
  });
  response.once('close', () => outgoing.destroy());
  const [reply] = (await once(outgoing.end(), 'response')) as [IncomingMessage];
  if (!path?.startsWith('/api/v1/settings'))
    return pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.headers));
  // So that it hides the buttons that would be refused.
  const settings = { ...((await json(reply)) as object), DisableWriteActions: true };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(settings));
}
