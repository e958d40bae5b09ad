import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { HEARTBEAT_TIMEOUT_MS } from '#scheduler/workers.js';
import { createService } from './service.js';

const service = createService();

async function answer(request) {
  try {
    return service.request(request.method, request.url, JSON.parse((await text(request)) || '{}'));
  } catch (error) {
    return { status: error instanceof SyntaxError ? 400 : 500, body: { error: error.message } };
  }
}

createServer(async (request, response) => {
  const { status, body } = await answer(request);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}).listen(7070, '127.0.0.1');

setInterval(() => service.workers.dropSilent(), HEARTBEAT_TIMEOUT_MS / 3);
