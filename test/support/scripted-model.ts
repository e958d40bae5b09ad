import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Model, Provider } from '../../domain/suite/model.js';
import { anthropic } from './scripted-model/anthropic.js';
import { chat } from './scripted-model/chat.js';
import { gemini } from './scripted-model/gemini.js';
import { responses } from './scripted-model/responses.js';
import type { Answer, Dialect, Script, ScriptedRequest } from './scripted-model/script.js';

export type { Script, ScriptedReply, ScriptedRequest };

/** A provider on loopback. It speaks OpenAI's chat and responses, Anthropic's messages and Gemini. */
export interface ScriptedModel {
  /** Serves as a base URL as it is, or with any path after it. */
  readonly url: string;
  readonly requests: ScriptedRequest[];
  /** Sums over the replies that the script gave, apart from errors and cuts, whoever was left to read them. */
  readonly billed: { calls: number; input: number; output: number; cacheRead: number };
  /** The most calls that were in flight at once. */
  readonly peak: number;
  /** The made-up key that `spec` names. An `openai-compatible` spec needs none. */
  readonly env: { SCRIPTED_KEY: string };
  /** An entry for a suite's `models`. */
  spec(provider?: Provider): Model;
  close(): Promise<void>;
}

const dialects: Dialect[] = [chat, responses, anthropic, gemini];

function answerOf(reply: ScriptedReply, model: string, serial: number): Answer {
  return {
    id: String(serial),
    model,
    text: reply.text ?? '',
    toolCalls: (reply.toolCalls ?? []).map((call, index) => ({ ...call, id: `call_${serial}_${index}` })),
    tokens: { input: 100, output: 10, cacheRead: 0, ...reply.tokens },
  };
}

async function sendInHalves(
  response: ServerResponse,
  pieces: string[],
  reply: ScriptedReply,
  failure?: string,
) {
  const middle = Math.max(1, Math.floor(pieces.length / 2));
  await new Promise((flushed) => response.write(pieces.slice(0, middle).join(''), flushed));
  await reply.pause;
  if (reply.cut) response.destroy();
  else response.end(failure ?? pieces.slice(middle).join(''));
}

function sendJson(response: ServerResponse, status: number, body: unknown, reply: ScriptedReply = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...reply.headers });
  const text = JSON.stringify(body);
  return reply.cut
    ? sendInHalves(response, [text.slice(0, 10), text.slice(10)], reply)
    : void response.end(text);
}

export async function scriptedModel(script: Script): Promise<ScriptedModel> {
  const requests: ScriptedRequest[] = [];
  const billed = { calls: 0, input: 0, output: 0, cacheRead: 0 };
  let inFlight = 0;
  let peak = 0;

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url ?? '';
    const [pathname = ''] = path.split('?');
    const dialect = dialects.find((candidate) => candidate.path.test(pathname));
    if (!dialect) return sendJson(response, 404, chat.error(404, `Nothing is served at ${pathname}`));

    const body = (await json(incoming)) as never;
    const { streamed, ...conversation } = dialect.read(body, pathname);
    const turn = conversation.messages.filter(({ role }) => role === 'assistant').length;
    const request = {
      protocol: dialect.protocol,
      path,
      ...conversation,
      turn,
      headers: incoming.headers,
      body,
    };
    const serial = requests.push(request);
    const reply = await script(request);
    if (reply.raw) return reply.raw(response);

    const status = reply.status ?? (reply.error && !streamed ? 500 : 200);
    if (status !== 200) {
      return sendJson(response, status, dialect.error(status, reply.error ?? `Scripted ${status}`), reply);
    }
    const answer = answerOf(reply, request.model, serial);
    if (!reply.cut && !reply.error) {
      billed.calls += 1;
      for (const kind of ['input', 'output', 'cacheRead'] as const) billed[kind] += answer.tokens[kind];
    }
    if (!streamed) return sendJson(response, 200, dialect.whole(answer, body), reply);
    response.writeHead(200, { 'content-type': 'text/event-stream', ...reply.headers });
    await sendInHalves(
      response,
      dialect.stream(answer, body),
      reply,
      reply.error && dialect.errorEvent(reply.error),
    );
  }

  const server = createServer({ noDelay: true }, (incoming, response) => {
    peak = Math.max(peak, ++inFlight);
    response.once('close', () => inFlight--);
    // A 400, so that a script which throws fails its test at once and is not retried.
    serve(incoming, response).catch((error) =>
      response.headersSent ? response.destroy() : sendJson(response, 400, chat.error(400, String(error))),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    requests,
    billed,
    get peak() {
      return peak;
    },
    env: { SCRIPTED_KEY: 'made-up-scripted-key-0123456789' },
    spec: (provider = 'openai-compatible') => ({
      provider,
      model: 'scripted',
      baseUrl: `${url}/${provider === 'google' ? 'v1beta' : 'v1'}`,
      ...(provider !== 'openai-compatible' && { apiKeyEnv: 'SCRIPTED_KEY' }),
    }),
    async close() {
      const closed = new Promise((done) => server.close(done));
      server.closeAllConnections();
      await closed;
    },
  };
}
